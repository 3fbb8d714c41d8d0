/* The one question that pgen asks of DWARF: from which line, inlined through which calls, did this code come?
 *
 * The answer is worked out only for the functions that are asked about, a compilation unit per thread.
 */
#pragma once

#include "base/interval.h"
#include "base/names.h"
#include "base/parallel.h"
#include "elf/binary.h"

enum { MAX_INLINE_DEPTH = 1024 };

/* A function's own body, or one inlined copy of another function in it. */
struct source_scope {
    const char *name; /* the linkage name if there is one */
    uint32_t declaration_line;
    uint32_t parent; /* a lower index; scope 0 is the body, and has no parent and no call */
    uint32_t call_line, call_column, call_discriminator;
};

/* By the number that rows and entries use. A name is as the compiler was given it; empty if it cannot be read. */
struct source_files {
    const char **items;
    size_t count;
};

/* Consecutive code from one place. */
struct source_span {
    uint64_t start;
    uint32_t size;
    uint32_t scope;
    uint32_t line, discriminator;
    uint32_t column, file; /* 0 unless the query wants columns */
};

struct source_function {
    const char *name;
    const char *producer;      /* the compiler, as it describes itself */
    struct source_files files; /* of its unit, if the query wants columns */
    ARENA_LIST(struct interval) ranges;
    ARENA_LIST(struct source_scope) scopes;
    ARENA_LIST(struct source_span) spans; /* by address, covering all the ranges */
};

struct source_piece {
    uint64_t start, end;
    const struct source_function *function;
};

/* Code whose unit names a .dwo file that could not be found. */
struct missing_unit {
    uint64_t start, end;
    const char *dwo_name;
};

struct source_map {
    VECTOR(struct source_piece) pieces; /* the ranges of all functions: disjoint, by address */
    VECTOR(struct missing_unit) missing;
    struct intervals thin; /* code left out, as its units do not say on which line each function starts */
    struct arena arena;
};

struct source_query {
    const struct intervals *addresses; /* normalized; functions that hold any of them are read whole */
    const struct names *names; /* if not NULL, so are functions with these names, at the cost of a full search */
    bool wants_columns;        /* and files; both make for more spans */
};

struct dwarf;

/* Fails if the binary has no debug info. The names in a map live as long as the `dwarf`. Close it even on failure. */
MUST_USE struct error *dwarf_open(struct dwarf **dwarf, const struct binary *binary, const struct workers *workers);
void dwarf_close(struct dwarf *dwarf);

/* Sets how the compiler of the code at `address` describes itself, or NULL. */
MUST_USE struct error *dwarf_find_producer(const char **producer, struct dwarf *dwarf, uint64_t address);

MUST_USE struct error *source_map_read(struct source_map *map, struct dwarf *dwarf, struct source_query query);
void source_map_free(struct source_map *map);

/* A variable with a fixed address. One with no name is a string literal. */
struct source_variable {
    uint64_t address;
    const char *file; /* empty if it is not known */
    uint32_t line;
    bool has_name;
};

struct source_variables {
    VECTOR_FIELDS(struct source_variable); /* by address */
    struct arena arena;
};

/* Reads every unit, as nothing says which has what data. Free the result even if this fails. */
MUST_USE struct error *source_variables_read(struct source_variables *variables, struct dwarf *dwarf);
void source_variables_free(struct source_variables *variables);

/* The span that holds `address`, and its function; NULL if no function in the map does. */
const struct source_span *source_map_find(const struct source_map *map, uint64_t address,
                                          const struct source_function **function);
