/* MemProf as YAML, as llvm-profdata shows and reads it. */
#pragma once

#include "base/input_file.h"
#include "profile/model/memory_profile.h"

bool memprof_yaml_recognizes(const struct input_file *file);
MUST_USE struct error *memprof_yaml_read(struct memory_profile *profile, const struct input_file *file);
/* The profile must be frozen. With `uses_names`, functions whose names are known go by those, not by GUID. */
void memprof_yaml_write(struct buffer *out, const struct memory_profile *profile, bool uses_names);

/* The comments that open it. */
void memprof_yaml_put_summary(struct buffer *out, const struct memory_profile *profile);
/* Quoted, if it could be read as anything but this text. */
void memprof_yaml_put_string(struct buffer *out, const char *text);
