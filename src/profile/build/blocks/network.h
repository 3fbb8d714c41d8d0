/* A control-flow graph as sums: as much flows into each junction as out of it. */
#pragma once

#include "disasm/graph.h"
#include "profile/model/balance.h"

/* A way from an instruction, or from OUTSIDE, to an address, and the quantity that says how often it is taken. */
struct passage {
    uint64_t from, to, quantity;
    bool crosses; /* into or out of the graph, as calls do */
};

struct passages {
    VECTOR_FIELDS(struct passage);
};

/* Adds one group of sums. The last quantities of `balance` must be those of the graph's blocks. */
void network_add(struct balance *balance, struct passages *passages, const struct graph *graph);
