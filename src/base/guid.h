/* How LLVM identifies a function: by the first 8 bytes of the MD5 of its name. */
#pragma once

#include <stddef.h>
#include <stdint.h>

uint64_t guid_of(const char *name, size_t length);
