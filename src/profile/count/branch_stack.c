#include "profile/count/branch_stack.h"

/* In bytes. The hardware's own prefetching stops at the end of each page. */
enum { PREFETCH_DISTANCE = 2048 };
enum { BATCH_SIZE = 32 };
#define ALL_OUTSIDE (OUTSIDE | (uint64_t)OUTSIDE << 32)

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

/* A stack that is being translated, a batch at a time. */
struct translation {
    struct view view;
    struct branch_stack rest;
    uint32_t end; /* of the next trace: the source of the entry before, as entries are newest first */
    uint32_t end_mask;
    struct branch_notes notes;
    const struct sample *sample;
};

static inline struct translation start(const struct sample *sample, struct view view, struct branch_notes notes)
{
    struct branch_stack stack = sample->branches;
    size_t doubled = (view.user || view.kernel) && has_doubled_top(stack, view);
    notes.left_out->doubled += doubled * sample->repeats;
    struct branch_stack rest = {stack.entries + doubled * sizeof(struct branch_entry),
                                view.user || view.kernel ? stack.count - doubled : 0};
    return (struct translation){
        view, rest, NO_ADDRESS, sample->event->branches == BRANCHES_ALL ? UINT32_MAX : NO_ADDRESS, notes, sample};
}

/* For an entry with a rare flag. Returns whether it really happened. */
static __attribute__((noinline)) bool take_note(const struct translation *translation, const uint8_t *at)
{
    struct branch_entry entry = branch_stack_at((struct branch_stack){at, 1}, 0);
    if ((entry.flags & BRANCH_SPECULATION) == BRANCH_WRONG_PATH) {
        translation->notes.left_out->wrong_path++;
        return false;
    }
    if ((entry.flags & BRANCH_MISPREDICTED) && translation->notes.misses) {
        struct trace_slot *slot =
            table_slot(translation->notes.misses, struct trace_slot,
                       trace_key_make(view_position(translation->view, entry.source),
                                      view_position(translation->view, entry.target), NO_ADDRESS));
        slot->count += translation->sample->repeats;
        slot->weight += translation->sample->repeats * translation->sample->period;
    }
    return true;
}

/* An address that is zero or in the kernel is OUTSIDE, and so ends a run. If `hashes` is given, the keys' slots in
 * `traces` are sent on their way into the cache. */
ALWAYS_INLINE size_t translate_in(struct translation *translation, size_t limit, struct trace_key *keys, size_t *hashes,
                                  const struct table traces, const struct region *only_window)
{
    const struct branch_stack stack = {translation->rest.entries, MIN(limit, translation->rest.count)};
    const struct view view = translation->view;
    const uint64_t rare_flags = BRANCH_WRONG_PATH | (translation->notes.misses ? BRANCH_MISPREDICTED : 0);
    size_t count = 0;
    uint32_t end = translation->end, end_mask = translation->end_mask;
    for (size_t i = 0; i < stack.count; i++) {
        struct branch_entry entry = branch_stack_at(stack, i);
        memory_prefetch(stack.entries, i * sizeof entry + PREFETCH_DISTANCE);
        if (__builtin_expect((entry.flags & rare_flags) != 0, 0) &&
            !take_note(translation, stack.entries + i * sizeof entry))
            continue; /* it never retired, so its neighbours did follow each other */
        uint32_t source = position_of(entry.source, view, only_window);
        struct trace_key key = trace_key_make(source, position_of(entry.target, view, only_window), end);
        if (hashes) {
            hashes[count] = table_hash(&traces, &key, sizeof key);
            table_prefetch(&traces, hashes[count], sizeof(struct trace_slot));
        }
        keys[count] = key;
        /* A trace that is all elsewhere changes no context, and leaving it out can spare a sample the unwinding. */
        count += hashes || key.branch != ALL_OUTSIDE || end > OUTSIDE;
        end = source & end_mask;
    }
    translation->end = end;
    translation->rest = (struct branch_stack){stack.entries + stack.count * sizeof(struct branch_entry),
                                              translation->rest.count - stack.count};
    return count;
}

ALWAYS_INLINE size_t translate(struct translation *translation, size_t limit, struct trace_key *keys, size_t *hashes,
                               struct table traces)
{
    struct view view = translation->view;
    const struct region *windows = view.user ?: view.kernel;
    if (!windows || windows->lower || windows->higher || (view.user && view.kernel))
        return translate_in(translation, limit, keys, hashes, traces, NULL);
    const struct region only_window = *windows;
    return translate_in(translation, limit, keys, hashes, traces, &only_window);
}

size_t branch_stack_translate(struct trace_key *keys, struct branch_notes notes, const struct sample *sample,
                              struct view view)
{
    struct translation translation = start(sample, view, notes);
    return translate(&translation, SIZE_MAX, keys, NULL, (struct table){0});
}

void branch_stack_count(struct table *traces, struct branch_notes notes, const struct sample *sample, struct view view)
{
    const uint64_t repeats = sample->repeats, weight = sample->period * repeats;
    struct trace_key keys[BATCH_SIZE];
    size_t hashes[BATCH_SIZE];
    for (struct translation translation = start(sample, view, notes); translation.rest.count > 0;) {
        struct table snapshot = *traces; /* unlike the table itself, it can stay in registers */
        size_t count = translate(&translation, BATCH_SIZE, keys, hashes, snapshot);
        for (size_t i = 0; i < count; i++) {
            struct trace_slot *slot = table_probe(&snapshot, &keys[i], sizeof *keys, sizeof *slot, hashes[i]);
            if (__builtin_expect(!slot, 0)) { /* it is new, or the table grew since it was hashed */
                slot = table_slot(traces, struct trace_slot, keys[i]);
                snapshot = *traces;
            }
            slot->count += repeats;
            slot->weight += weight;
        }
    }
}
