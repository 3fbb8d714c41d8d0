/* MemProf's indexed format, which compilers read: versions 3 and 4 in, version 4 out. */
#pragma once

#include "base/input_file.h"
#include "profile/model/memory_profile.h"

#define INDEXED_MAGIC UINT64_C(0x8169666f72706cff)
#define INDEXED_HAS_MEMPROF (UINT64_C(1) << 62)

bool memprof_indexed_recognizes(const struct input_file *file);
/* Whether it holds the counters of an instrumented run too, which pgen does not read. */
bool memprof_indexed_has_counters(const struct input_file *file);
MUST_USE struct error *memprof_indexed_read(struct memory_profile *profile, const struct input_file *file);
/* The profile must be frozen. */
void memprof_indexed_write(struct buffer *out, const struct memory_profile *profile);
