/* Split DWARF: the binary has a skeleton of each unit, and the entries are in a .dwo file or a .dwp package. */
#pragma once

#include "elf/binary.h"
#include "elf/dwarf/unit.h"

struct package {
    struct image image; /* has no `elf` if there is no package */
    struct dwarf_file file;
    struct contents index;
};

/* Looks for BINARY.dwp. It is no error if there is none. */
MUST_USE struct error *split_open_package(struct package *package, const struct binary *binary,
                                          const struct workers *workers);
void split_close_package(struct package *package);

/* Sets `*unit` to the unit with the skeleton's entries, or to NULL if it cannot be found. */
MUST_USE struct error *split_find_unit(struct unit **unit, struct unit *skeleton, const struct package *package,
                                       const struct binary *binary);
void split_free_unit(struct unit *skeleton);
