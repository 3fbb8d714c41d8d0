/* What the samples say about one binary, at its own addresses. */
#pragma once

#include "base/interval.h"
#include "base/names.h"
#include "base/paths.h"

/* Neither can be an address of code. */
enum { NO_ADDRESS = 0, OUTSIDE = 1 };
enum { TRACES_PER_TASK = 512 };

/* A taken branch, and the straight run from its target to the source of the next. */
struct trace {
    uint64_t source, target; /* OUTSIDE if not in the binary; a run from a counts file has the source NO_ADDRESS */
    uint64_t end;            /* likewise; NO_ADDRESS if the next branch is not known */
    union {
        struct {
            uint32_t branch_context, run_context; /* the calls that were open, as paths */
        };
        uint64_t contexts; /* both, to sort by */
    };
    uint64_t count, weight; /* the weight is the sum of the samples' periods */
};

/* Samples at one instruction. */
struct hit {
    uint64_t address, count, weight;
};

/* Samples of one instruction, which may be OUTSIDE, that touched one address of the binary's own. */
struct access {
    uint64_t instruction, address, count;
};

struct accesses {
    VECTOR_FIELDS(struct access); /* by instruction, then address */
};

struct traces {
    VECTOR_FIELDS(struct trace); /* by target, then end, then source */
};

struct counts {
    struct traces traces;
    struct traces misses;    /* the mispredicted among their branches, with no end */
    struct traces callers;   /* of plain samples with call chains: from the return address to the instruction */
    struct traces stacks;    /* if wanted: samples at `target`, in `run_context`; in no order */
    VECTOR(struct hit) hits; /* by address */
    struct accesses accesses;
    /* The addresses of calls. From a counts file also places in named functions, ending with the one that ran. */
    struct paths contexts;
    struct names names;  /* of those functions */
    size_t merged_count; /* of traces and hits, when they were last merged */
    bool has_runs;       /* the traces say what ran; if not, only the hits do */
    bool has_contexts;
};

/* A run from the instruction at `from` through the one at `to`; or a branch between them, whose source may be OUTSIDE.
 */
struct tie {
    uint64_t context, from, to, count;
};

struct ties {
    VECTOR_FIELDS(struct tie); /* by context, then `from`, then `to`; each once */
};

struct flow {
    struct ties runs, branches;
};

static inline bool is_inside(uint64_t address)
{
    return address > OUTSIDE;
}

/* Sorts, and adds up what is listed twice. */
void counts_merge(struct counts *counts);
/* Adds `more`, and leaves the sum to be merged. */
void counts_add(struct counts *counts, const struct counts *more);
/* A counts file holds plain samples as runs of one instruction. If it has nothing else, makes them hits again. */
void counts_recognize_hits(struct counts *counts);
/* Makes each count follow its weight, scaled so that an average sample counts as one. */
void counts_apply_weights(struct counts *counts);
uint64_t counts_sample_count(const struct counts *counts);
uint64_t counts_samples_within(const struct counts *counts, struct interval extent);
void counts_free(struct counts *counts);

void flow_merge(struct flow *flow);
/* Splits off the runs and branches of the lowest context in `rest`, as a view. Returns that context. */
uint64_t flow_take_context(struct flow *rest, struct flow *part);
/* One of `count` views that hold whole contexts, and about as many runs each. */
struct flow flow_share(const struct flow *flow, size_t index, size_t count);
void flow_free(struct flow *flow);

static inline bool flow_is_empty(const struct flow *flow)
{
    return flow->runs.count == 0 && flow->branches.count == 0;
}
