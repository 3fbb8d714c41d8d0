/* Where indirect calls lead, for plain samples that have call chains or some of their branches. */
#pragma once

#include "profile/build/blocks/routines.h"

/* Hands the entries that come from OUTSIDE in an inferred flow to the indirect calls that were seen to lead there. */
void indirect_calls_add(struct flow *flow, const struct routines *routines, const struct counts *counts);
