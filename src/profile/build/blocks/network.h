/* A control-flow graph as sums: as much flows into each junction as out of it. */
#pragma once

#include "disasm/graph.h"
#include "profile/model/balance.h"

#define ELSEWHERE UINT32_MAX

/* A way from an instruction, or from OUTSIDE, to an address, and the quantity that says how often it is taken. */
struct passage {
    uint64_t from, to, quantity;
    uint32_t from_block, to_block; /* ELSEWHERE for a callee, and for what is not in the graph */
};

struct passages {
    VECTOR_FIELDS(struct passage);
};

static inline bool passage_crosses(const struct passage *passage)
{
    return passage->from_block == ELSEWHERE || passage->to_block == ELSEWHERE;
}

/* Adds one group of sums. The last quantities of `balance` must be those of the graph's blocks. */
void network_add(struct balance *balance, struct passages *passages, const struct graph *graph);
