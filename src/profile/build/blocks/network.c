/* Each block is an arc between two junctions. An edge that is a block's only way out, or in, needs no arc of its own:
 * its two junctions are one. */
#include "profile/build/blocks/network.h"

#include "profile/count/counts.h"

/* Junction 0 is the rest of the world, where nothing need add up. 1 is where jumps to unknown targets meet. */
enum { WORLD, HUB, FIRST_JUNCTION };

struct edge {
    uint32_t from, to; /* blocks; `to` may be ELSEWHERE */
    uint64_t target;
};

struct place {
    uint32_t ways_in, ways_out;
    uint32_t start, end; /* junctions */
};

struct contact {
    uint64_t junction;
    struct term term;
};

struct network {
    struct balance *balance;
    struct passages *passages;
    const struct graph *graph;
    struct place *places; /* by block */
    size_t first_quantity;
    VECTOR(struct edge) edges;
    VECTOR(struct contact) contacts;
    bool has_hub;
};

static void add_edge(struct network *network, const struct block *from, uint64_t target)
{
    const struct block *blocks = network->graph->blocks.items;
    const struct block *to = target == from->end && from != vector_last(&network->graph->blocks)
                                 ? from + 1
                                 : vector_covering(&network->graph->blocks, target);
    vector_push(&network->edges,
                (struct edge){(uint32_t)(from - blocks), to ? (uint32_t)(to - blocks) : ELSEWHERE, target});
    network->places[from - blocks].ways_out++;
    if (to)
        network->places[to - blocks].ways_in++;
}

/* No-ops that nothing jumps or falls into. */
static bool is_filler(const struct network *network, const struct block *block)
{
    const struct graph *graph = network->graph;
    if (block->is_target || block_falls_through(graph, block - 1))
        return false;
    block_each_step (step, graph, block)
        if (!(step->instruction.traits & INSTRUCTION_IS_PADDING))
            return false;
    return true;
}

static bool jumps_anywhere(const struct graph *graph, const struct block *block)
{
    return block_exit(graph, block)->instruction.kind == INSTRUCTION_INDIRECT_JUMP && block->target_count == 0;
}

static void list_edges(struct network *network)
{
    const struct graph *graph = network->graph;
    vector_each (block, &graph->blocks) {
        if (is_filler(network, block))
            continue;
        for (uint32_t i = 0; i < block->target_count; i++)
            add_edge(network, block, graph->targets.items[block->first_target + i]);
        /* Nothing comes back from a call at the very end, or from one before a landing pad. */
        if (block_falls_through(graph, block) && block != vector_last(&graph->blocks) &&
            !(block[1].is_landing_pad && instruction_is_call(block_exit(graph, block)->instruction.kind)))
            add_edge(network, block, block->end);
        network->has_hub |= jumps_anywhere(graph, block);
    }
}

static void number_junctions(struct network *network)
{
    const struct graph *graph = network->graph;
    struct place *places = network->places;
    for (uint32_t i = 0; i < graph->blocks.count; i++) {
        const struct block *block = &graph->blocks.items[i];
        bool is_entered = block->is_entry || block->is_landing_pad;
        places[i].start = places[i].ways_in > 0             ? FIRST_JUNCTION + 2 * i
                          : network->has_hub && !is_entered ? HUB
                                                            : WORLD;
        places[i].end = places[i].ways_out > 0         ? FIRST_JUNCTION + 2 * i + 1
                        : jumps_anywhere(graph, block) ? HUB
                                                       : WORLD;
        places[i].ways_in += is_entered;
    }
    vector_each (edge, &network->edges)
        if (edge->to != ELSEWHERE && places[edge->to].ways_in == 1 && places[edge->from].ways_out > 1)
            places[edge->to].start = places[edge->from].end;
    vector_each (edge, &network->edges)
        if (places[edge->from].ways_out == 1)
            places[edge->from].end = edge->to == ELSEWHERE ? WORLD : places[edge->to].start;
}

static void connect(struct network *network, uint32_t from, uint32_t to, size_t quantity)
{
    if (from != to && from != WORLD)
        vector_push(&network->contacts, (struct contact){from, {(uint32_t)quantity, -1}});
    if (from != to && to != WORLD)
        vector_push(&network->contacts, (struct contact){to, {(uint32_t)quantity, 1}});
}

/* An arc that no sample measures. */
static size_t add_arc(struct network *network, uint32_t from, uint32_t to, double guess)
{
    size_t quantity = network->balance->quantities.count;
    vector_push(&network->balance->quantities, (struct quantity){.cost = 0.02, .trust = 0.05, .value = guess});
    connect(network, from, to, quantity);
    return quantity;
}

static double guess_for(const struct network *network, uint32_t block)
{
    return network->balance->quantities.items[network->first_quantity + block].value;
}

static void add_block(struct network *network, uint32_t index)
{
    const struct graph *graph = network->graph;
    const struct block *block = &graph->blocks.items[index];
    struct place place = network->places[index];
    size_t quantity = network->first_quantity + index;
    if (is_filler(network, block)) {
        network->balance->quantities.items[quantity] = (struct quantity){.cost = 1, .trust = 1, .value = 1e-6};
        return;
    }
    connect(network, place.start, place.end, quantity);
    if (block->is_entry || block->is_landing_pad) {
        size_t entry =
            place.start == WORLD ? quantity : add_arc(network, WORLD, place.start, guess_for(network, index) / 2);
        vector_push(network->passages, (struct passage){OUTSIDE, block->start, entry, ELSEWHERE, index});
    }
    block_each_step (step, graph, block)
        if (step->instruction.kind == INSTRUCTION_CALL)
            vector_push(network->passages,
                        (struct passage){step->address, step->instruction.target, quantity, index, ELSEWHERE});
}

static void add_edge_arc(struct network *network, const struct edge *edge)
{
    struct place from = network->places[edge->from];
    bool is_inner = edge->to != ELSEWHERE;
    size_t quantity;
    if (from.ways_out == 1)
        quantity = network->first_quantity + edge->from;
    else if (is_inner && network->places[edge->to].ways_in == 1)
        quantity = network->first_quantity + edge->to;
    else
        quantity =
            add_arc(network, from.end, is_inner ? network->places[edge->to].start : WORLD,
                    MIN(guess_for(network, edge->from), guess_for(network, is_inner ? edge->to : edge->from)) / 2);
    uint64_t source = block_exit(network->graph, &network->graph->blocks.items[edge->from])->address;
    vector_push(network->passages, (struct passage){source, edge->target, quantity, edge->from, edge->to});
}

void network_add(struct balance *balance, struct passages *passages, const struct graph *graph)
{
    AUTO_FREE struct place *places = memory_zeroed(graph->blocks.count, sizeof *places);
    struct network network = {balance, passages, graph, places,
                              .first_quantity = balance->quantities.count - graph->blocks.count};
    list_edges(&network);
    number_junctions(&network);
    for (uint32_t i = 0; i < graph->blocks.count; i++)
        add_block(&network, i);
    vector_each (edge, &network.edges)
        add_edge_arc(&network, edge);
    if (network.has_hub) /* a tail call through a pointer */
        add_arc(&network, HUB, WORLD, guess_for(&network, 0));
    vector_sort_by(&network.contacts, junction);
    vector_each (contact, &network.contacts) {
        vector_push(&balance->terms, contact->term);
        if (contact == vector_last(&network.contacts) || contact[1].junction != contact->junction)
            balance_end_sum(balance);
    }
    balance_end_group(balance);
    vector_free(&network.edges);
    vector_free(&network.contacts);
}
