/* What `pgen report` tells about one binary. A share is from 0 to 1, or NaN if it is not known. */
#pragma once

#include "base/arena.h"

/* A binary, a variable, a vtable or the target of a branch. */
struct named_count {
    const char *name;
    uint64_t count;
};

/* Most first. */
struct named_counts {
    struct named_count *items;
    size_t count;
};

/* The function's own body, which is first, or an inlined copy of another. */
struct report_scope {
    const char *name;
    uint32_t parent, call_line;
};

struct report_instruction {
    uint64_t address, samples;
    const char *text;
    const char *callee; /* of a direct call, or a jump to another function; else NULL */
    const char *file;   /* NULL without debug info */
    uint32_t line, scope;
    struct named_counts targets, vtables; /* of an indirect branch, and those that a load read */
};

struct report_block {
    uint64_t address, count;
    double density;
    double taken;        /* the share of its runs that end in its conditional jump */
    double mispredicted; /* the share of the jumps out of it */
    ARENA_LIST(struct report_instruction) instructions;
};

struct report_function {
    const char *symbol, *name;
    uint64_t address, size, samples;
    double share, density;
    double covered; /* the share of its bytes that were seen to run */
    bool is_asked_for;
    /* Both are empty unless it is annotated. */
    ARENA_LIST(struct report_scope) scopes;
    ARENA_LIST(struct report_block) blocks;
};

struct flame_frame {
    const char *name;
    uint64_t samples; /* with those of its callees */
    uint32_t depth;
    bool is_inlined;
};

/* Functions with `share` of the weight have at least this density. */
struct curve_point {
    double share, density;
};

/* A function's share of the code that ran, here and in the other recording. */
struct movement {
    const char *name;
    double share, other_share;
};

struct report {
    const char *binary, *event;
    bool has_branch_stacks, has_call_chains;
    bool has_shares_of_bytes;      /* executed, as the runs in a counts file come with no samples */
    uint64_t samples, own_samples; /* in all, and in the binary */
    struct named_counts binaries;
    double density, enough, cutoff;
    ARENA_LIST(const char *) notes;           /* on what was lost, and what would make a better recording */
    VECTOR(struct report_function) functions; /* hottest first */
    struct named_counts data, vtables;
    uint64_t access_count; /* in all of the binary's data */

    /* Only for the page. */
    VECTOR(struct curve_point) curve;
    VECTOR(struct flame_frame) flame; /* each frame is followed by its callees */
    struct {
        uint64_t start, cell_size;
        struct u64_vector cells; /* executed bytes */
    } heat;

    double similarity;
    VECTOR(struct movement) movements; /* farthest first; empty unless there is another recording */
    struct arena arena;
};

/* A copy that lives as long as the report. */
const char *report_text(struct report *report, const char *text);
/* The same, demangled, and abridged to `width` columns unless that is 0. */
const char *report_name(struct report *report, const char *symbol, size_t width);
/* Adds to a list. Ranking it then adds up the equal names, and sorts. */
void report_count(struct report *report, struct named_counts *list, const char *name, uint64_t count);
void report_rank(struct named_counts *list);
void report_free(struct report *report);
