/* The names of a unit's source files, from the header of its line table (DWARF 5, section 6.2.4). */
#pragma once

#include "elf/dwarf/source_map.h"
#include "elf/dwarf/unit.h"

struct source_files files_read(const struct unit *unit, struct arena *arena);
