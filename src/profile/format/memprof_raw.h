/* MemProf's raw format, versions 3 to 5. */
#pragma once

#include "base/input_file.h"
#include "profile/model/raw_heap.h"

bool memprof_raw_recognizes(const struct input_file *file);
/* The blocks go in `arena`, and the addresses stay in `file`. Free the result even if this fails. */
MUST_USE struct error *memprof_raw_read(struct raw_heap *raw, const struct input_file *file, struct arena *arena);
void memprof_raw_free(struct raw_heap *raw);
/* As `llvm-profdata show --memory` prints it. `profile` holds `raw` alone, of whose contexts `kept` had frames. */
void memprof_raw_show(struct buffer *out, const struct raw_heap *raw, const struct memory_profile *profile,
                      size_t kept);
