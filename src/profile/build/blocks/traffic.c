/* Blocks, fall-throughs and density are as BOLT defines them, since it refuses a record that is not one of its edges.
 */
#include "profile/build/blocks/traffic.h"

#include "profile/build/blocks/inference.h"

struct traffic_builder {
    struct traffic *traffic;
    const struct program *program;
    struct code_reader reader;
};

/* A conditional jump and a plain one right after it are one block with two successors. A case starts no block for a
 * consumer that has not read its table. */
static bool continues_previous(const struct routine *routine, enum standing standing, const struct block *block)
{
    const struct graph *graph = &routine->graph;
    if (block == graph->blocks.items + graph->blocks.count ||
        (block->is_target && !(block->is_only_case && standing == ROUTINE_HAS_NO_CASES)))
        return false;
    struct instruction first = block_exit(graph, block - 1)->instruction,
                       second = block_exit(graph, block)->instruction;
    struct interval extent = {routine->start, routine->start + routine->size};
    return !instruction_ends_block(first.kind) ||
           (first.kind == INSTRUCTION_CONDITIONAL && block->step_count == 1 && second.kind == INSTRUCTION_JUMP &&
            interval_holds(extent, first.target) && interval_holds(extent, second.target));
}

static void add_hit(struct traffic *traffic, const struct hit *hit)
{
    const struct routine *routine = vector_covering(&traffic->routines, hit->address);
    if (!routine)
        return;
    struct routine_load *load = &traffic->loads[routine - traffic->routines.items];
    load->weight += hit->count;
    const struct block *block = vector_covering(&routine->graph.blocks, hit->address);
    if (block)
        load->executed_bytes += hit->count * (block[continues_previous(routine, load->standing, block + 1)].end -
                                              block[-continues_previous(routine, load->standing, block)].start);
}

static bool follows_call(const struct graph *graph, const struct step *step)
{
    return step > graph->steps.items && instruction_is_call(step[-1].instruction.kind);
}

/* Interrupts leave and come back at any instruction, and a misread entry leads anywhere. Neither is the program's. */
static bool is_real_branch(struct traffic_builder *builder, const struct trace *trace)
{
    const struct routines *routines = &builder->traffic->routines;
    const struct routine *from = vector_covering(routines, trace->source),
                         *to = vector_covering(routines, trace->target);
    const struct step *source = from ? graph_step_at(&from->graph, trace->source) : NULL;
    const struct step *target = to ? graph_step_at(&to->graph, trace->target) : NULL;
    if (source && instruction_is_direct(source->instruction.kind) && is_inside(trace->target))
        return source->instruction.target == trace->target;
    if (from) {
        enum instruction_kind kind = code_at(&builder->reader, trace->source).kind;
        return instruction_is_branch(kind) && kind != INSTRUCTION_RETURN;
    }
    if (!target)
        return trace->source != NO_ADDRESS;
    const struct block *block = vector_covering(&to->graph.blocks, trace->target);
    return trace->source != NO_ADDRESS &&
           (follows_call(&to->graph, target) ||
            (block->start == trace->target && (block->is_entry || block->is_landing_pad)));
}

static void add_fall_throughs(struct traffic_builder *builder, const struct routine *routine, enum standing standing,
                              const struct trace *trace)
{
    const struct graph *graph = &routine->graph;
    const struct block *first = vector_covering(&graph->blocks, trace->target);
    const struct block *last = vector_covering(&graph->blocks, trace->end);
    if (!first || !last)
        return;
    for (const struct block *block = first; block < last; block++)
        if (!block_falls_through(graph, block))
            return;
    /* Coming back from a call that ends a block is falling out of that block. */
    if (first->start == trace->target && follows_call(graph, graph->steps.items + first->first_step) &&
        trace->source != NO_ADDRESS &&
        !interval_holds((struct interval){routine->start, routine->end}, trace->source) &&
        (code_at(&builder->reader, trace->source).kind == INSTRUCTION_RETURN ||
         !(first->is_entry || first->is_landing_pad)))
        first--;
    for (const struct block *block = first; block < last; block++)
        if (!continues_previous(routine, standing, block + 1))
            vector_push(&builder->traffic->transfers,
                        (struct transfer){block_exit(graph, block)->address, block->end, trace->count, 0});
}

static void add_trace(struct traffic_builder *builder, const struct trace *trace)
{
    struct traffic *traffic = builder->traffic;
    if (is_real_branch(builder, trace))
        vector_push(&traffic->transfers, (struct transfer){trace->source, trace->target, trace->count, 0});
    const struct routine *routine = vector_covering(&traffic->routines, trace->target);
    if (!routine || trace->end < trace->target || trace->end >= routine->end)
        return;
    struct routine_load *load = &traffic->loads[routine - traffic->routines.items];
    load->executed_bytes += trace->count * (trace->end - trace->target);
    if (load->standing != ROUTINE_HAS_NO_BLOCKS)
        add_fall_throughs(builder, routine, load->standing, trace);
}

static void add_traces(struct traffic_builder *builder, const struct counts *counts)
{
    struct traffic *traffic = builder->traffic;
    vector_each (trace, &counts->traces)
        add_trace(builder, trace);
    vector_each (miss, &counts->misses)
        if (is_real_branch(builder, miss))
            vector_push(&traffic->transfers, (struct transfer){miss->source, miss->target, 0, miss->count});
    vector_sort_by(&traffic->transfers, to, from);
    vector_add_up_equals(&traffic->transfers, count);
    vector_each (transfer, &traffic->transfers) {
        const struct routine *routine = vector_covering(&traffic->routines, transfer->from);
        transfer->misses = MIN(transfer->misses, transfer->count);
        if (routine)
            traffic->loads[routine - traffic->routines.items].weight += transfer->count;
    }
}

struct traffic traffic_measure(const struct program *program, const struct counts *counts, struct traffic_rules rules)
{
    struct traffic traffic = {.routines = routines_find(program, counts)};
    traffic.loads = memory_zeroed(traffic.routines.count, sizeof *traffic.loads);
    for (size_t i = 0; rules.judge && i < traffic.routines.count; i++)
        traffic.loads[i].standing = rules.judge(program, &traffic.routines.items[i]);
    if (counts->has_runs)
        add_traces(&(struct traffic_builder){&traffic, program, code_reader(&program->code, 0)}, counts);
    else
        vector_each (hit, &counts->hits)
            add_hit(&traffic, hit);
    return traffic;
}

struct flow traffic_infer(struct traffic *traffic, const struct program *program, const struct counts *counts)
{
    struct flow flow = inference_run(&traffic->routines, counts, program);
    vector_each (branch, &flow.branches)
        vector_push(&traffic->transfers, (struct transfer){branch->from, branch->to, branch->count, 0});
    return flow;
}

struct densities traffic_densities(const struct traffic *traffic, struct traffic_rules rules)
{
    const struct routines *routines = &traffic->routines;
    struct densities densities = {.is_by_block = true};
    for (size_t i = 0; i < routines->count; i++)
        vector_push(&densities, (struct function_density){
                                    (double)traffic->loads[i].executed_bytes / (double)routines->items[i].size,
                                    traffic->loads[i].standing == ROUTINE_COUNTS ? traffic->loads[i].weight : 0});
    for (size_t i = 0; i < routines->count && !rules.keeps_parts_apart; i++) {
        const struct routine *routine = &routines->items[i];
        uint64_t bytes = traffic->loads[i].executed_bytes, size = routine->size;
        vector_each (extent, &routine->graph.cold_parts) {
            const struct routine *part = vector_covering(routines, extent->start);
            bytes += part ? traffic->loads[part - routines->items].executed_bytes : 0;
            size += extent->end - extent->start;
        }
        if (routine->is_cold_part)
            continue;
        densities.items[i].density = (double)bytes / (double)size;
        vector_each (extent, &routine->graph.cold_parts) {
            const struct routine *part = vector_covering(routines, extent->start);
            if (part)
                densities.items[part - routines->items].density = densities.items[i].density;
        }
    }
    return densities;
}

void traffic_free(struct traffic *traffic)
{
    routines_free(&traffic->routines);
    free(traffic->loads);
    vector_free(&traffic->transfers);
}
