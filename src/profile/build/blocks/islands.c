#include "profile/build/blocks/islands.h"

struct link {
    uint32_t from, to; /* the search starts from ELSEWHERE */
    double *value;
    const struct link *sibling;
};

struct place {
    const struct link *first_out;
    const struct link *way; /* the last link of the best way here */
    bool is_linked_to;
};

/* The graph in one direction. */
struct map {
    struct quantity *blocks;
    size_t block_count;
    double least;
    struct place *places; /* by block, and then ELSEWHERE */
    struct link *links;
    size_t link_count;
};

static struct place *place_of(const struct map *map, uint32_t block)
{
    return &map->places[MIN(block, map->block_count)];
}

static void add_link(struct map *map, uint32_t from, uint32_t to, double *value)
{
    struct link *link = &map->links[map->link_count++];
    *link = (struct link){from, to, value, place_of(map, from)->first_out};
    place_of(map, from)->first_out = link;
    place_of(map, to)->is_linked_to = true;
}

/* The best way has fewest links below the least. */
static void find_ways(const struct map *map)
{
    AUTO_FREE const struct link **queues =
        (const struct link **)memory_resize(NULL, 2 * map->link_count, sizeof *queues);
    const struct link **strong = queues, **weak = queues + map->link_count, **next_weak = weak;
    for (const struct link *reached = place_of(map, ELSEWHERE)->first_out;;) {
        for (; reached; reached = reached->sibling)
            *(*reached->value >= map->least ? strong++ : weak++) = reached;
        if (strong == queues && next_weak == weak)
            return;
        const struct link *link = strong > queues ? *--strong : *next_weak++;
        struct place *place = place_of(map, link->to);
        reached = place->way ? NULL : place->first_out;
        place->way = place->way ?: link;
    }
}

static void raise_ways(const struct map *map)
{
    find_ways(map);
    for (uint32_t i = 0; i < map->block_count; i++) {
        for (struct place *place = place_of(map, i); map->blocks[i].value >= map->least && place->way;) {
            const struct link *link = place->way;
            map->blocks[link->to].value = MAX(map->blocks[link->to].value, map->least);
            *link->value = MAX(*link->value, map->least);
            place->way = NULL; /* done */
            place = place_of(map, link->from);
        }
    }
}

static bool leaves(const struct graph *graph, const struct block *block)
{
    struct instruction exit = block_exit(graph, block)->instruction;
    return exit.kind == INSTRUCTION_RETURN || (exit.kind == INSTRUCTION_INDIRECT_JUMP && block->target_count == 0) ||
           (exit.kind == INSTRUCTION_JUMP && !vector_covering(&graph->blocks, exit.target));
}

void islands_connect(struct balance *balance, const struct graph *graph, size_t first_block, struct passages passages,
                     double least)
{
    size_t count = graph->blocks.count;
    AUTO_FREE struct place *places = memory_zeroed(2 * (count + 1), sizeof *places);
    AUTO_FREE struct link *links = memory_resize(NULL, 2 * (passages.count + count), sizeof *links);
    struct quantity *blocks = balance->quantities.items + first_block;
    struct map inward = {blocks, count, least, places, links, 0};
    struct map outward = {blocks, count, least, places + count + 1, links + passages.count + count, 0};
    vector_each (passage, &passages) {
        double *value = &balance->quantities.items[passage->quantity].value;
        if (!passage_crosses(passage))
            add_link(&outward, passage->to_block, passage->from_block, value);
        /* Not by an exception that nothing suggests. */
        if (!passage_crosses(passage) ||
            (passage->to_block != ELSEWHERE && (graph->blocks.items[passage->to_block].is_entry || *value >= least)))
            add_link(&inward, passage->from_block, passage->to_block, value);
    }
    for (uint32_t i = 0; i < count; i++) {
        if (!inward.places[i].is_linked_to && blocks[i].value >= least) /* from a jump that was not understood */
            add_link(&inward, ELSEWHERE, i, &blocks[i].value);
        if (leaves(graph, &graph->blocks.items[i]))
            add_link(&outward, ELSEWHERE, i, &blocks[i].value);
    }
    raise_ways(&inward);
    raise_ways(&outward);
}
