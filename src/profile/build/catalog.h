/* The functions that an execution touches, as a source-level profile sees them.
 *
 * A compiler looks a profile up by name. So all code with one name is one function here: its hot and cold parts, its
 * clones, and static functions of that name in other files.
 */
#pragma once

#include "profile/build/execution.h"

struct catalog_piece {
    uint64_t start, end;
    const struct source_function *source;
    uint32_t function;
    bool is_entry; /* a branch to its start is a call */
};

struct catalog_function {
    const char *name;
    const char *callee_name;     /* without the suffixes that a compiler drops from call targets */
    ARENA_LIST(uint32_t) pieces; /* by address */
    bool is_sampled;             /* some run starts in it */
};

struct catalog {
    struct source_map source;
    VECTOR(struct catalog_piece) pieces; /* by address */
    VECTOR(struct catalog_function) functions;
    struct names names; /* a function's index is the number of its name */
};

/* `wanted` is more code to include, and is changed. Free the catalog even if this fails. */
MUST_USE struct error *catalog_build(struct catalog *catalog, struct program *program,
                                     const struct execution *execution, struct intervals *wanted);
/* The function that a branch to `target` calls, or NULL. */
const struct catalog_function *catalog_callee(const struct catalog *catalog, uint64_t target);
/* The spans of a piece are [*first, result). */
const struct source_span *catalog_spans(const struct catalog_piece *piece, const struct source_span **first);
void catalog_free(struct catalog *catalog);
