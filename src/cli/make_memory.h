/* From heap profiles and samples of loads to a MemProf profile. */
#pragma once

#include "cli/formats.h"
#include "profile/model/memory_profile.h"

/* Whether it is a raw, indexed or YAML MemProf profile. */
bool memory_file_recognizes(const struct input_file *file);
/* If `shown` is not NULL, a raw profile is also printed there. */
MUST_USE struct error *memory_file_add(struct memory_profile *profile, const struct input_file *file,
                                       struct program *program, struct buffer *shown);
/* For `pgen show`. `program` may be NULL, unless the profile is raw. */
MUST_USE struct error *memory_file_show(struct buffer *out, const struct input_file *file, struct program *program);

MUST_USE struct error *make_memprof(struct product *product, const struct order *order);
MUST_USE struct error *make_memprof_yaml(struct product *product, const struct order *order);
