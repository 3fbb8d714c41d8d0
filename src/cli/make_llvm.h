/* From counts to a sample profile for clang and rustc, or to a file of the counts themselves. */
#pragma once

#include "cli/formats.h"

MUST_USE struct error *make_llvm_extbinary(struct product *product, const struct order *order);
MUST_USE struct error *make_llvm_text(struct product *product, const struct order *order);
MUST_USE struct error *make_llvm_binary(struct product *product, const struct order *order);
MUST_USE struct error *make_counts_file(struct product *product, const struct order *order);
MUST_USE struct error *make_fleet_file(struct product *product, const struct order *order);
