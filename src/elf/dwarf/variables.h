/* Finds the variables of one unit that have fixed addresses. */
#pragma once

#include "elf/dwarf/source_map.h"
#include "elf/dwarf/unit.h"

/* `entries` is the unit with the entries, which with split DWARF is not `unit`. */
MUST_USE struct error *variables_find(struct source_variables *variables, const struct unit *unit,
                                      struct unit *entries);
