/* A block's samples, over its cost, give a rough count. Three kinds of sum then correct each other's errors: a block
 * runs as often as it is entered, and as often as it is left; and a function is entered as often as it is called. */
#include "profile/build/blocks/inference.h"

#include "profile/build/blocks/block_time.h"
#include "profile/build/blocks/indirect_calls.h"
#include "profile/build/blocks/islands.h"

/* Counts are whole numbers, so one sample on a simple instruction counts as this many runs. */
enum { RESOLUTION = 32 };

struct inference {
    const struct routines *routines;
    struct balance balance;
    struct passages passages;
    struct u64_vector first_blocks; /* by routine: its first block's quantity; the others follow */
    struct u64_vector passage_ends; /* by routine, until the passages are sorted */
};

/* A callee whose own blocks tell of more entries than its known callers do has others: it is called through pointers.
 */
static void tie_calls(struct inference *inference)
{
    struct balance *balance = &inference->balance;
    struct passages *passages = &inference->passages;
    AUTO_VECTOR struct passages arrivals = {0};
    vector_each (passage, passages)
        if (passage_crosses(passage))
            vector_push(&arrivals, *passage);
    vector_sort_by(&arrivals, quantity, from, to);
    for (size_t first = 0, end; first < arrivals.count; first = end) {
        struct passage *entry = &arrivals.items[first];
        end = vector_count_up_to(&arrivals, to, entry->to);
        if (entry->from != OUTSIDE || end == first + 1)
            continue;
        for (const struct passage *call = entry + 1; call < arrivals.items + end; call++) {
            if (call > entry + 1 && call[-1].quantity == call->quantity)
                vector_last(&balance->terms)->factor++;
            else
                vector_push(&balance->terms, (struct term){(uint32_t)call->quantity, 1});
        }
        double guess = balance->quantities.items[entry->quantity].value;
        vector_push(&balance->terms, (struct term){(uint32_t)entry->quantity, -1});
        vector_push(&balance->terms, (struct term){(uint32_t)balance->quantities.count, 1});
        vector_push(&balance->quantities, (struct quantity){.cost = 5, .trust = 2, .value = guess / 2});
        balance_end_sum(balance);
    }
}

static uint64_t count_of(const struct quantity *quantity)
{
    return (uint64_t)(quantity->value * (double)RESOLUTION);
}

/* What was sampled at all ran, and so did some way to it. */
static void settle_routine(void *job, size_t index, unsigned worker)
{
    (void)worker;
    struct inference *inference = job;
    const struct graph *graph = &inference->routines->items[index].graph;
    const double least = 1 / (double)RESOLUTION;
    struct quantity *blocks = inference->balance.quantities.items + inference->first_blocks.items[index];
    for (struct quantity *block = blocks; block < blocks + graph->blocks.count; block++)
        block->value = MAX(block->value, block->samples > 0 ? least : 0);
    size_t first = index > 0 ? inference->passage_ends.items[index - 1] : 0;
    islands_connect(
        &inference->balance, graph, inference->first_blocks.items[index],
        (struct passages){inference->passages.items + first, inference->passage_ends.items[index] - first, 0}, least);
}

/* What the known calls leave of a function's entries comes from outside. */
static void add_branches(struct ties *branches, struct inference *inference)
{
    vector_keep_if(passage, &inference->passages,
                   count_of(&inference->balance.quantities.items[passage->quantity]) > 0);
    vector_sort_by(&inference->passages, from, to);
    uint64_t called = 0;
    for (size_t i = inference->passages.count; i-- > 0;) {
        const struct passage *passage = &inference->passages.items[i];
        uint64_t count = count_of(&inference->balance.quantities.items[passage->quantity]);
        if (passage->from == OUTSIDE)
            count -= MIN(count, called);
        called = i > 0 && passage[-1].to == passage->to ? called + (passage_crosses(passage) ? count : 0) : 0;
        if (count > 0)
            vector_push(branches, (struct tie){EMPTY_PATH, passage->from, passage->to, count});
    }
}

static void add_runs(struct ties *runs, const struct inference *inference)
{
    const struct routines *routines = inference->routines;
    vector_each (routine, routines) {
        const struct quantity *quantity =
            &inference->balance.quantities.items[inference->first_blocks.items[routine - routines->items]];
        vector_each (block, &routine->graph.blocks) {
            uint64_t count = count_of(quantity++);
            if (count > 0)
                vector_push(runs,
                            (struct tie){EMPTY_PATH, block->start, block_exit(&routine->graph, block)->address, count});
        }
    }
}

struct flow inference_run(const struct routines *routines, const struct counts *counts, const struct program *program)
{
    struct inference inference = {.routines = routines};
    size_t block_count = 0;
    vector_each (routine, routines)
        block_count += routine->graph.blocks.count;
    vector_reserve(&inference.balance.quantities, 2 * block_count);
    vector_reserve(&inference.balance.terms, 4 * block_count);
    vector_reserve(&inference.passages, 2 * block_count);
    vector_each (routine, routines) {
        size_t next_hit = vector_count_up_to(&counts->hits, address, routine->start - 1);
        vector_push(&inference.first_blocks, inference.balance.quantities.count);
        vector_each (block, &routine->graph.blocks)
            vector_push(&inference.balance.quantities, block_time_measure(&routine->graph, block, counts, &next_hit));
        network_add(&inference.balance, &inference.passages, &routine->graph);
        vector_push(&inference.passage_ends, inference.passages.count);
    }
    tie_calls(&inference);
    balance_solve(&inference.balance, program->workers);
    parallel_each(program->workers, inference.passages.count > 0 ? routines->count : 0, settle_routine, &inference);

    struct flow flow = {0};
    add_runs(&flow.runs, &inference);
    add_branches(&flow.branches, &inference);
    vector_each (hit, &counts->hits) {
        const struct routine *routine = vector_covering(routines, hit->address);
        if (!(routine && vector_covering(&routine->graph.blocks, hit->address)) &&
            code_contains(&program->code, hit->address))
            vector_push(&flow.runs, (struct tie){EMPTY_PATH, hit->address, hit->address, hit->count * RESOLUTION});
    }
    flow_merge(&flow);
    indirect_calls_add(&flow, routines, counts);
    balance_free(&inference.balance);
    vector_free(&inference.passages);
    vector_free(&inference.first_blocks);
    vector_free(&inference.passage_ends);
    return flow;
}
