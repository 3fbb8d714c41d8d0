/* A loop that is entered once in a long while gets samples, and its way in and out rounds to "never". */
#pragma once

#include "profile/build/blocks/network.h"

/* Raises to `least` the quantities along a way in and a way out for each block that has as much. `passages` are those
 * of the graph, and `first_block` is its first block's quantity. */
void islands_connect(struct balance *balance, const struct graph *graph, size_t first_block, struct passages passages,
                     double least);
