/* Lays a function's inlined calls and its line rows over each other, into one flat list of spans. */
#pragma once

#include "elf/dwarf/functions.h"
#include "elf/dwarf/lines.h"

/* One thread's state, reused from unit to unit. */
struct span_maker {
    struct line_requests requests, folded;
    struct line_rows rows;
    VECTOR(struct source_span) spans;
    VECTOR(const struct scope_range *) active;
};

/* Gives spans to the functions that `finder` found. `unit` has their line table. False if that is damaged.
 * A range that overlaps an earlier one, as those of folded functions do, is left without. */
bool spans_make(struct span_maker *maker, const struct function_finder *finder, const struct unit *unit);
void spans_free_maker(struct span_maker *maker);
