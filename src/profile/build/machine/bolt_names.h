/* What BOLT calls functions and data. */
#pragma once

#include "profile/build/blocks/routines.h"
#include "profile/model/bolt_profile.h"

struct bolt_names {
    struct symbols code, data; /* disjoint, by address */
};

/* Names the routines, the stubs and, if there are accesses, the data. The names go in `arena`. */
struct bolt_names bolt_names_make(const struct program *program, const struct routines *routines,
                                  const struct accesses *accesses, struct arena *arena);
struct bolt_place bolt_names_place(const struct symbols *symbols, uint64_t address);
void bolt_names_free(struct bolt_names *names);
