/* From counts to a profile for GCC's -fauto-profile. */
#pragma once

#include "cli/formats.h"

MUST_USE struct error *make_gcc(struct product *product, const struct order *order);
