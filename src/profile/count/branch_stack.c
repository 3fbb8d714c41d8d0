#include "profile/count/branch_stack.h"

/* Some Intel CPUs report the newest branch twice. Only a backward branch can really follow itself. */
static bool has_doubled_top(struct branch_stack stack, struct view view)
{
    if (stack.count < 2)
        return false;
    struct branch_entry top = branch_stack_at(stack, 0), below = branch_stack_at(stack, 1);
    if (top.source != below.source || top.target != below.target)
        return false;
    return top.target > top.source ||
           (view_position(view, top.source) == OUTSIDE) != (view_position(view, top.target) == OUTSIDE);
}

/* With one window, as a process nearly always has, a position takes no branch that could be mispredicted. */
ALWAYS_INLINE uint32_t position_of(uint64_t address, struct view view, const struct region *only_window)
{
    if (!only_window)
        return view_position(view, address);
    uint32_t inside = -(uint32_t)(address - only_window->start < only_window->end - only_window->start);
    return (((uint32_t)(address + only_window->value) - OUTSIDE) & inside) + OUTSIDE;
}

/* Entries are newest first. One that is zero, or half zero, or in the kernel is OUTSIDE, and so ends a run. */
ALWAYS_INLINE void count_entries(struct table *traces, struct false_entries *left_out, const struct sample *sample,
                                 size_t first, struct view view, const struct region *only_window)
{
    const struct branch_stack stack = sample->branches;
    const uint64_t period = sample->period;
    const uint32_t end_mask = sample->event->branches == BRANCHES_ALL ? UINT32_MAX : NO_ADDRESS;
    uint32_t end = NO_ADDRESS;
    for (size_t i = first; i < stack.count; i++) {
        struct branch_entry entry = branch_stack_at(stack, i);
        if (__builtin_expect((entry.flags & BRANCH_SPECULATION) == BRANCH_WRONG_PATH, 0)) {
            left_out->wrong_path++; /* it never retired, so its neighbours did follow each other */
            continue;
        }
        uint32_t source = position_of(entry.source, view, only_window);
        uint32_t target = position_of(entry.target, view, only_window);
        struct trace_slot *slot = table_slot(traces, struct trace_slot, {source, target, end, 0});
        slot->count++;
        slot->weight += period;
        end = source & end_mask;
    }
}

void branch_stack_count(struct table *traces, struct false_entries *left_out, const struct sample *sample, struct view view)
{
    const struct region *windows = view.user ?: view.kernel;
    if (!windows)
        return;
    size_t first = has_doubled_top(sample->branches, view);
    left_out->doubled += first;
    if (!windows->lower && !windows->higher && !(view.user && view.kernel)) {
        const struct region only_window = *windows;
        count_entries(traces, left_out, sample, first, view, &only_window);
    } else {
        count_entries(traces, left_out, sample, first, view, NULL);
    }
}
