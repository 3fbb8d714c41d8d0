/* What the samples in one block say about how often it ran. */
#pragma once

#include "disasm/graph.h"
#include "profile/count/counts.h"
#include "profile/model/balance.h"

/* The value is in samples for each unit of cost, which a simple instruction has one of. `next_hit` is the index of a
 * hit at or before the block's first, and moves past the block. */
struct quantity block_time_measure(const struct graph *graph, const struct block *block, const struct counts *counts,
                                   size_t *next_hit);
