/* What the samples say about one binary, at its own addresses. */
#pragma once

#include "base/sort.h"

/* Neither can be an address of code. */
enum { NO_ADDRESS = 0, OUTSIDE = 1 };

/* A taken branch, and the straight run from its target to the source of the next. */
struct trace {
    uint64_t source, target; /* OUTSIDE if not in the binary */
    uint64_t end;            /* likewise; NO_ADDRESS if the next branch is not known */
    uint64_t count;
};

enum { TRACES_PER_TASK = 512 };

/* Samples at one instruction. */
struct hit {
    uint64_t address, count;
};

/* Counts are weighted by period, and scaled so that an average sample counts as one. */
struct counts {
    VECTOR(struct trace) traces; /* by target, then end; a trace may be listed more than once */
    VECTOR(struct hit) hits;     /* by address */
    uint64_t sample_count;       /* behind the hits */
    bool has_runs;               /* the traces say what ran; if not, only the hits do */
};

static inline bool is_inside(uint64_t address)
{
    return address > OUTSIDE;
}

static inline void counts_sort_traces(struct counts *counts)
{
    vector_sort_by(&counts->traces, end);
    vector_sort_by(&counts->traces, target);
}

static inline void counts_free(struct counts *counts)
{
    vector_free(&counts->traces);
    vector_free(&counts->hits);
}
