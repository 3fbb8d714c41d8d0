/* Finds the wanted functions of one unit, and reads their trees of inlined calls. */
#pragma once

#include "elf/dwarf/source_map.h"
#include "elf/dwarf/unit.h"

/* Code that belongs to a scope, unless it belongs to a deeper one too. */
struct scope_range {
    uint64_t start, end;
    uint32_t scope;
};

struct found_function {
    struct source_function *function; /* complete but for its spans */
    size_t first_range, range_count;  /* in the finder's `scope_ranges`: by start, and then outermost first */
};

/* One thread's state, reused from unit to unit. */
struct function_finder {
    const struct binary *binary;
    struct source_query query;
    struct arena *arena;
    VECTOR(struct found_function) found;
    VECTOR(struct scope_range) scope_ranges;

    /* The unit at hand. Its abbreviations are not kept, as those of all units together are large. */
    const struct unit *unit;
    struct abbreviations abbreviations;
    struct table origins; /* names and first lines that have been looked up */
    struct intervals ranges;
    VECTOR(struct source_scope) scopes;
    VECTOR(struct open_entry) open;
    uint64_t ranges_left;
};

MUST_USE struct error *functions_find(struct function_finder *finder, struct unit *unit);
void functions_free_finder(struct function_finder *finder);
