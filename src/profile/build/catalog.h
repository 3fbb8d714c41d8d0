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
    bool is_touched;             /* that, or a branch or an open call is in it */
};

struct catalog {
    struct source_map source;
    VECTOR(struct catalog_piece) pieces; /* by address */
    VECTOR(struct catalog_function) functions;
    struct names names; /* a function's index is the number of its name */
};

struct catalog_request {
    const struct flow *flow;
    struct intervals *wanted; /* more code to include; it is changed */
    bool wants_all;
    bool names_by_symbol; /* as GCC looks them up, and not by their debug info */
    bool uses_symbols;    /* for functions that have no debug info, of which there then need be none */
};

/* Free the catalog even if this fails. */
MUST_USE struct error *catalog_build(struct catalog *catalog, struct program *program, struct catalog_request request);
/* The function that a branch to `target` calls, or NULL. */
const struct catalog_function *catalog_callee(const struct catalog *catalog, uint64_t target);
/* The spans of a piece are [*first, result). */
const struct source_span *catalog_spans(const struct catalog_piece *piece, const struct source_span **first);
void catalog_free(struct catalog *catalog);
