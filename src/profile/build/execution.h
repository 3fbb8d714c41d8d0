/* Which code ran how often, and which branches were taken: counts that have been checked against the instructions. */
#pragma once

#include "profile/build/program.h"
#include "profile/count/counts.h"

/* A run from the instruction at `from` through the one at `to`; or a branch between them, whose source may be OUTSIDE.
 */
struct tie {
    uint64_t from, to, count;
};

struct ties {
    VECTOR_FIELDS(struct tie); /* by `from`, then `to`; each pair once */
};

struct execution {
    struct ties runs, branches;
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
struct coverage execution_coverage(const struct execution *execution, const struct program *program);
void execution_free(struct execution *execution);
/* Sorts, and adds up equal pairs. */
void ties_merge(struct ties *ties);
/* Whether the code can run straight from the instruction at `from` to the one at `to`. */
bool execution_can_run(const struct program *program, struct code_reader *reader, uint64_t from, uint64_t to);
