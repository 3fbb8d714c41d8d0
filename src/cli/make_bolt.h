/* From counts to the profiles of machine code: BOLT's, and the linker's order of functions. */
#pragma once

#include "cli/formats.h"

MUST_USE struct error *make_bolt(struct product *product, const struct order *order);
MUST_USE struct error *make_bolt_preaggregated(struct product *product, const struct order *order);
MUST_USE struct error *make_symbol_order(struct product *product, const struct order *order);
