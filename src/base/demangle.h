/* Symbols as a person reads them. */
#pragma once

#include "base/buffer.h"

/* Appends a C++ or Rust symbol as its source spells it, and any other as it is. Suffixes that only make a
 * symbol unique are dropped; those such as ".cold" stay. */
void demangle(struct buffer *out, const char *symbol);
/* Appends a name, printable, in at most `width` columns. It loses what is in brackets first, the innermost first. */
void demangle_abridge(struct buffer *out, const char *name, size_t width);
