/* Rust's two ways of mangling. Each appends to `out` only if it returns true. */
#pragma once

#include "base/buffer.h"

/* The older: `name` is what a C++ demangler made of the symbol. */
bool demangle_rust_legacy(struct buffer *out, const char *name);
/* Lifetimes are left out. */
bool demangle_rust_v0(struct buffer *out, const char *symbol);
