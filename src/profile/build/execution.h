/* Which code ran how often, and which branches were taken: counts that have been checked against the instructions. */
#pragma once

#include "profile/count/counts.h"
#include "profile/count/program.h"

struct execution {
    struct flow flat;                        /* with no contexts */
    struct flow by_context;                  /* empty unless the counts have contexts */
    uint64_t possible_runs, impossible_runs; /* weighted; an impossible one goes backwards or past a jump */
};

/* Bytes that all ran equally often. */
struct stretch {
    uint64_t start, end, count;
};

struct coverage {
    VECTOR_FIELDS(struct stretch); /* disjoint, by address; none has a count of 0 */
};

/* Without runs from branch stacks, each hit stands for a run of one instruction. */
struct execution execution_from_counts(const struct counts *counts, const struct program *program);
/* Replaces `coverage` with that of the runs. */
void execution_cover(struct coverage *coverage, const struct ties *runs, struct code_reader *reader);
struct coverage_sum {
    uint64_t bytes_seen, bytes_executed;
};

struct coverage_sum coverage_within(const struct coverage *coverage, struct interval extent);
void execution_free(struct execution *execution);
