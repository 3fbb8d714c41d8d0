/* From the addresses of a raw heap profile to functions, lines and columns. */
#pragma once

#include "profile/count/program.h"
#include "profile/model/raw_heap.h"

/* Adds the contexts that have a frame in the program, and says how many. `path` names the raw profile. */
MUST_USE struct error *heap_profile_add(struct memory_profile *profile, size_t *kept, const struct raw_heap *raw,
                                        const char *path, struct program *program);
/* Makes the names of all the program's functions known to the profile, inlined ones too. */
MUST_USE struct error *heap_profile_name_functions(struct memory_profile *profile, struct program *program);
