/* The suffixes that compilers put on the symbols of a function's parts and clones. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* The length without a final ".llvm.N" and then a final ".part.N", which LLVM ignores when it matches a callee. */
size_t symbol_name_canonical_length(const char *name);
/* The length up to the first suffix of any kind. ".__uniq.N" is part of the name. */
size_t symbol_name_stem_length(const char *name);
bool symbol_name_is_mangled(const char *name);
/* Whether it names code that was split off a function, as f.cold and f.__part.1 do. */
bool symbol_name_is_part(const char *name);
