/* The code addresses of an entry (DWARF 5, section 2.17). */
#pragma once

#include "elf/dwarf/entry.h"

/* Appends the entry's ranges, but for empty ones. False if its list is damaged. */
bool ranges_read(const struct entry *entry, struct intervals *ranges);
