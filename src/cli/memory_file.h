/* MemProf profiles as inputs: raw, indexed or YAML. */
#pragma once

#include "base/buffer.h"
#include "profile/count/program.h"
#include "profile/model/memory_profile.h"

bool memory_file_recognizes(const struct input_file *file);
/* `program` may be NULL, unless the profile is raw. */
MUST_USE struct error *memory_file_add(struct memory_profile *profile, const struct input_file *file,
                                       struct program *program);
MUST_USE struct error *memory_file_show(struct buffer *out, const struct input_file *file, struct program *program);
