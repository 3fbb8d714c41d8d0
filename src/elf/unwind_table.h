/* What .eh_frame says about functions. Stripping keeps it. */
#pragma once

#include "base/interval.h"
#include "elf/binary.h"

struct unwind_entry {
    uint64_t start, end;   /* both 0 if there is none */
    uint64_t handler_data; /* the address of its language-specific data, or 0 */
};

/* The last entry that starts at or below `address`. */
struct unwind_entry unwind_table_find(const struct binary *binary, uint64_t address);
/* Appends the places where exceptions land in the entry's function. */
void unwind_table_list_landing_pads(struct u64_vector *pads, const struct binary *binary, struct unwind_entry entry);
