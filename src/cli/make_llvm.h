/* From counts to a sample profile for clang and rustc. */
#pragma once

#include "cli/formats.h"

MUST_USE struct error *make_llvm_extbinary(struct product *product, const struct order *order);
MUST_USE struct error *make_llvm_text(struct product *product, const struct order *order);
