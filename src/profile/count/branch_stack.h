/* Counting a branch stack, as hardware really gives it. This is the innermost loop of the program. */
#pragma once

#include "perfdata/sample.h"
#include "profile/count/placement.h"

/* A trace, by position. */
struct trace_key {
    uint32_t source, target, end;
    uint32_t is_mispredicted;
};

struct trace_slot {
    struct trace_key key;
    uint64_t count, weight; /* the weight is the sum of the samples' periods */
};

/* Entries that were left out, as they never happened. */
struct false_entries {
    uint64_t wrong_path, doubled;
};

/* Adds each entry to `traces`, a table of trace_slot. */
void branch_stack_count(struct table *traces, struct false_entries *left_out, const struct sample *sample, struct view view);
