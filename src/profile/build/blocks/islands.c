#include "profile/build/blocks/islands.h"

#include "profile/count/counts.h"

/* Blocks are numbered from 2. The search starts at 1, which stands for all other code. */
enum { WORLD = 1, FIRST_BLOCK };

struct link {
    uint64_t from, to;
    double *value;
};

struct links {
    VECTOR_FIELDS(struct link);
};

struct islands {
    struct quantity *blocks;
    size_t block_count;
    double least;
};

/* Finds for each block the way that has fewest links below the least, and returns its last link. */
static const struct link **search(const struct islands *islands, struct links *links)
{
    vector_sort_by(links, from);
    const struct link **ways = (const struct link **)memory_zeroed(FIRST_BLOCK + islands->block_count, sizeof *ways);
    AUTO_VECTOR VECTOR(const struct link *) strong = {0}, weak = {0};
    size_t next_weak = 0;
    for (uint64_t place = WORLD; place;) {
        vector_each_equal (link, links, from, place)
            vector_push(*link->value >= islands->least ? &strong : &weak, link);
        for (place = 0; !place && (strong.count > 0 || next_weak < weak.count);) {
            const struct link *link = strong.count > 0 ? strong.items[--strong.count] : weak.items[next_weak++];
            place = ways[link->to] ? 0 : link->to;
            ways[link->to] = ways[link->to] ?: link;
        }
    }
    return ways;
}

static void raise_ways(const struct islands *islands, struct links *links)
{
    AUTO_FREE const struct link **ways = search(islands, links);
    for (size_t i = 0; i < islands->block_count; i++) {
        for (uint64_t place = FIRST_BLOCK + i; islands->blocks[i].value >= islands->least && ways[place];) {
            const struct link *link = ways[place];
            struct quantity *block = &islands->blocks[place - FIRST_BLOCK];
            block->value = MAX(block->value, islands->least);
            *link->value = MAX(*link->value, islands->least);
            ways[place] = NULL; /* done */
            place = link->from;
        }
    }
}

void islands_connect(struct balance *balance, const struct graph *graph, size_t first_block, struct passages passages,
                     double least)
{
    struct islands islands = {balance->quantities.items + first_block, graph->blocks.count, least};
    AUTO_VECTOR struct links inward = {0}, outward = {0};
    AUTO_FREE bool *is_linked_to = memory_zeroed(graph->blocks.count, sizeof *is_linked_to);
    vector_each (passage, &passages) {
        const struct block *from = vector_covering(&graph->blocks, passage->from),
                           *to = vector_covering(&graph->blocks, passage->to);
        if (!to || (passage->crosses && from))
            continue;
        struct link link = {from ? FIRST_BLOCK + (uint64_t)(from - graph->blocks.items) : WORLD,
                            FIRST_BLOCK + (uint64_t)(to - graph->blocks.items),
                            &balance->quantities.items[passage->quantity].value};
        is_linked_to[link.to - FIRST_BLOCK] = true;
        if (from || to->is_entry || *link.value >= least) /* not by an exception that nothing suggests */
            vector_push(&inward, link);
        if (from)
            vector_push(&outward, (struct link){link.to, link.from, link.value});
    }
    for (size_t i = 0; i < graph->blocks.count; i++) {
        const struct block *block = &graph->blocks.items[i];
        struct link edge = {WORLD, FIRST_BLOCK + i, &islands.blocks[i].value};
        struct instruction exit = block_exit(graph, block)->instruction;
        if (!is_linked_to[i] && *edge.value >= least) /* from a jump that was not understood */
            vector_push(&inward, edge);
        if (exit.kind == INSTRUCTION_RETURN || (exit.kind == INSTRUCTION_INDIRECT_JUMP && block->target_count == 0) ||
            (exit.kind == INSTRUCTION_JUMP && !vector_covering(&graph->blocks, exit.target)))
            vector_push(&outward, edge);
    }
    raise_ways(&islands, &inward);
    raise_ways(&islands, &outward);
}
