#include "profile/count/branch_stack.h"

/* In bytes. The hardware's own prefetching stops at the end of each page. */
enum { PREFETCH_DISTANCE = 2048 };
#define ALL_OUTSIDE (OUTSIDE | (uint64_t)OUTSIDE << 32)

/* Some Intel CPUs report the newest branch twice. Only a backward branch can really follow itself. */
ALWAYS_INLINE bool has_doubled_top(struct branch_stack stack, struct view view)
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

/* For an entry with a rare flag. Returns whether it really happened. */
static __attribute__((noinline)) bool take_note(const struct branch_reading *reading, const uint8_t *at)
{
    struct branch_entry entry = branch_stack_at((struct branch_stack){at, 1}, 0);
    if ((entry.flags & BRANCH_SPECULATION) == BRANCH_WRONG_PATH) {
        reading->left_out->wrong_path++;
        return false;
    }
    if ((entry.flags & BRANCH_MISPREDICTED) && reading->misses) {
        struct trace_key key = trace_key_make(view_position(reading->view, entry.source),
                                              view_position(reading->view, entry.target), NO_ADDRESS);
        struct trace_slot *slot = table_counter(reading->misses, struct trace_slot, key);
        slot->count += reading->sample->repeats;
        slot->weight += reading->sample->repeats * reading->sample->period;
    }
    return true;
}

/* Counts the traces in `traces` or, if that is NULL, lists them in `keys`. An address that is zero or in the kernel is
 * OUTSIDE, and so ends a run. */
ALWAYS_INLINE size_t read_in(const struct branch_reading *reading, struct table *traces, struct trace_key *keys,
                             const struct region *only_window)
{
    const struct sample *sample = reading->sample;
    /* Field by field: a wider load of what was just stored would stall the CPU. */
    const struct view view = {reading->view.user, reading->view.kernel};
    const struct branch_stack stack = sample->branches;
    const uint64_t rare_flags = BRANCH_WRONG_PATH | (reading->misses ? BRANCH_MISPREDICTED : 0);
    const uint64_t repeats = sample->repeats, weight = sample->period * repeats;
    const uint32_t end_mask = sample->event->branches == BRANCHES_ALL ? UINT32_MAX : NO_ADDRESS;
    size_t first = has_doubled_top(stack, view), count = 0;
    reading->left_out->doubled += first * repeats;
    uint32_t end = NO_ADDRESS; /* the source of the entry before, as entries are newest first */
    for (size_t i = first; i < stack.count; i++) {
        struct branch_entry entry = branch_stack_at(stack, i);
        memory_prefetch(stack.entries, i * sizeof entry + PREFETCH_DISTANCE);
        if (__builtin_expect((entry.flags & rare_flags) != 0, 0) &&
            !take_note(reading, stack.entries + i * sizeof entry))
            continue; /* it never retired, so its neighbours did follow each other */
        uint32_t source = position_of(entry.source, view, only_window);
        struct trace_key key = trace_key_make(source, position_of(entry.target, view, only_window), end);
        if (traces) {
            struct trace_slot *slot = table_counter(traces, struct trace_slot, key);
            slot->count += repeats;
            slot->weight += weight;
        } else {
            keys[count] = key;
            /* A trace that is all elsewhere changes no context, and leaving it out can spare the unwinding. */
            count += key.branch != ALL_OUTSIDE || end > OUTSIDE;
        }
        end = source & end_mask;
    }
    return count;
}

ALWAYS_INLINE size_t read_stack(const struct branch_reading *reading, struct table *traces, struct trace_key *keys)
{
    const struct region *windows = reading->view.user ?: reading->view.kernel;
    if (!windows)
        return 0;
    if (windows->lower || windows->higher || (reading->view.user && reading->view.kernel))
        return read_in(reading, traces, keys, NULL);
    const struct region only_window = *windows;
    return read_in(reading, traces, keys, &only_window);
}

size_t branch_stack_translate(struct trace_key *keys, const struct branch_reading *reading)
{
    return read_stack(reading, NULL, keys);
}

void branch_stack_count(struct table *restrict traces, const struct branch_reading *reading)
{
    read_stack(reading, traces, NULL);
}
