/* Counting a branch stack, as hardware really gives it. This is the innermost loop of the program. */
#pragma once

#include "perfdata/sample.h"
#include "profile/count/placement.h"

/* A trace, by position. Whole words, as hashing one that was just stored in halves stalls the CPU. */
struct trace_key {
    uint64_t branch; /* the source, then the target in the high half */
    uint64_t run;    /* its end, then its context */
};

static inline struct trace_key trace_key_make(uint32_t source, uint32_t target, uint32_t end)
{
    return (struct trace_key){source | (uint64_t)target << 32, end};
}

static inline struct trace_key trace_key_in_context(struct trace_key key, uint32_t context)
{
    return (struct trace_key){key.branch, (uint32_t)key.run | (uint64_t)context << 32};
}

/* As a trace that has positions for addresses. */
static inline struct trace trace_key_positions(struct trace_key key)
{
    return (struct trace){(uint32_t)key.branch, key.branch >> 32, (uint32_t)key.run,
                          .run_context = (uint32_t)(key.run >> 32)};
}

struct trace_slot {
    struct trace_key key;
    uint64_t count, weight; /* the weight is the sum of the samples' periods */
};

/* Entries that were left out, as they never happened. */
struct false_entries {
    uint64_t wrong_path, doubled;
};

/* A sample, where its process had the targets, and where what else comes of reading its stack goes. */
struct branch_reading {
    const struct sample *sample;
    struct view view;
    struct false_entries *left_out;
    struct table *misses; /* of trace_slot, for mispredicted branches, with no run; NULL if they are not wanted */
};

/* Adds each entry to `traces`, a table of trace_slot. */
__attribute__((nonnull)) void branch_stack_count(struct table *traces, const struct branch_reading *reading);
/* Only lists the traces, and returns how many. `keys` has room for one for each entry. */
size_t branch_stack_translate(struct trace_key *keys, const struct branch_reading *reading);
