#include "profile/count/branch_stack.h"

/* In bytes. The hardware's own prefetching stops at the end of each page. */
enum { PREFETCH_DISTANCE = 2048 };
enum { BATCH_SIZE = 32 };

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

/* Traces whose slots are on their way into the cache. */
struct pending {
    struct trace_key keys[BATCH_SIZE];
    size_t hashes[BATCH_SIZE];
    size_t count;
    uint32_t end; /* of the next trace: the source of the entry before, as entries are newest first */
};

/* An address that is zero or in the kernel is OUTSIDE, and so ends a run. */
ALWAYS_INLINE void translate(struct pending *pending, const struct table traces, struct branch_stack stack,
                             uint32_t end_mask, struct view view, const struct region *only_window)
{
    size_t count = 0;
    uint32_t end = pending->end;
    for (size_t i = 0; i < stack.count; i++) {
        struct branch_entry entry = branch_stack_at(stack, i);
        memory_prefetch(stack.entries, i * sizeof entry + PREFETCH_DISTANCE);
        if (__builtin_expect((entry.flags & BRANCH_SPECULATION) == BRANCH_WRONG_PATH, 0))
            continue; /* it never retired, so its neighbours did follow each other */
        uint32_t source = position_of(entry.source, view, only_window);
        struct trace_key key = trace_key_make(source, position_of(entry.target, view, only_window), end);
        size_t hash = table_hash(&traces, &key, sizeof key);
        table_prefetch(&traces, hash, sizeof(struct trace_slot));
        pending->keys[count] = key;
        pending->hashes[count++] = hash;
        end = source & end_mask;
    }
    pending->count = count;
    pending->end = end;
}

static void add_pending(struct table *traces, const struct pending *pending, uint64_t period)
{
    struct table hashed_for = *traces;
    for (size_t i = 0; i < pending->count; i++) {
        struct trace_slot *slot =
            table_probe(&hashed_for, &pending->keys[i], sizeof slot->key, sizeof *slot, pending->hashes[i]);
        if (__builtin_expect(!slot, 0)) {
            slot = table_slot(traces, struct trace_slot, pending->keys[i]);
            if (traces->mask != hashed_for.mask) /* it grew, so the other hashes are stale */
                hashed_for.slots = NULL;
        }
        slot->count++;
        slot->weight += period;
    }
}

void branch_stack_count(struct table *traces, struct false_entries *left_out, const struct sample *sample,
                        struct view view)
{
    const struct region *windows = view.user ?: view.kernel;
    if (!windows)
        return;
    const struct region only_window = *windows;
    bool has_one_window = !windows->lower && !windows->higher && !(view.user && view.kernel);
    uint32_t end_mask = sample->event->branches == BRANCHES_ALL ? UINT32_MAX : NO_ADDRESS;
    size_t first = has_doubled_top(sample->branches, view);
    left_out->doubled += first;
    struct pending pending;
    pending.end = NO_ADDRESS;
    for (; first < sample->branches.count; first += BATCH_SIZE) {
        struct branch_stack batch = {sample->branches.entries + first * sizeof(struct branch_entry),
                                     MIN(BATCH_SIZE, sample->branches.count - first)};
        if (has_one_window)
            translate(&pending, *traces, batch, end_mask, view, &only_window);
        else
            translate(&pending, *traces, batch, end_mask, view, NULL);
        left_out->wrong_path += batch.count - pending.count;
        add_pending(traces, &pending, sample->period);
    }
}
