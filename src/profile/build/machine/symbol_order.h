/* Builds the list of symbols for a linker to place first. */
#pragma once

#include "profile/build/blocks/traffic.h"

/* Each name once. */
struct string_vector symbol_order_build(const struct traffic *traffic);
