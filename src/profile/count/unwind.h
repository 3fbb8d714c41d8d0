/* Counting branch stacks by calling context.
 *
 * A sample's call chain gives the calls that were open at its newest branch. Undoing the branches one by one gives
 * those at each older one. What undoing a trace does to a context never changes, so the slot that counts the pair also
 * remembers the result: nearly every entry costs one look-up, and no instruction is looked at.
 */
#pragma once

#include "profile/count/branch_stack.h"

/* Call chains are cut to this many frames. The kernel's default is 127. */
enum { MAX_CHAIN_DEPTH = 1024 };

/* The context after a gap in a branch stack: nothing more is known about the callers. */
#define LOST_CONTEXT UINT32_MAX

struct step_slot {
    struct trace_key key; /* with the run's context */
    uint64_t count, weight;
    uint32_t branch_context;
};

/* One thread's. Contexts are paths of positions, in which OUTSIDE stands for any number of calls elsewhere. */
struct unwinder {
    struct table steps;
    struct paths contexts;
    struct unwinder_state *state;
};

struct unwind_setting {
    const struct targets *targets;
    const struct recording *recording;
    unsigned worker;
};

/* Samples are unwound several at a time, so finish with unwinder_flush(). */
void unwinder_add(struct unwinder *unwinder, const struct unwind_setting *setting,
                  const struct branch_reading *reading);
/* Counts only the sample's own instruction, as a step with no branch. */
void unwinder_add_stack(struct unwinder *unwinder, const struct unwind_setting *setting, const struct sample *sample,
                        struct view view);
void unwinder_flush(struct unwinder *unwinder);
void unwinder_free(struct unwinder *unwinder);
