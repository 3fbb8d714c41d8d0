#include "profile/count/extract.h"

static void add_trace(struct traces *traces, const struct targets *targets, uint32_t target, struct trace trace)
{
    trace.source = targets_address(targets, target, (uint32_t)trace.source);
    trace.target = targets_address(targets, target, (uint32_t)trace.target);
    trace.end = targets_address(targets, target, (uint32_t)trace.end);
    if (is_inside(trace.source) || is_inside(trace.target))
        vector_push(traces, trace);
}

static void extract_traces(struct traces *traces, const struct targets *targets, const struct table *slots,
                           uint32_t target)
{
    table_each (struct trace_slot, slot, slots) {
        struct trace trace = trace_key_positions(slot->key);
        trace.count = slot->count;
        trace.weight = slot->weight;
        add_trace(traces, targets, target, trace);
    }
}

/* A context ends at the binary's edge. */
static void extract_steps(struct counts *counts, struct traces *steps, const struct targets *targets,
                          const struct unwinder *unwinder, uint32_t target)
{
    AUTO_FREE uint32_t *contexts = memory_zeroed(unwinder->contexts.count + 1, sizeof *contexts);
    for (size_t number = 1; number <= unwinder->contexts.count; number++) {
        struct path path = paths_at(&unwinder->contexts, number);
        uint64_t call = targets_address(targets, target, (uint32_t)path.frame.location);
        if (is_inside(call))
            contexts[number] = paths_extend(&counts->contexts, contexts[path.outer], (struct frame){NULL, call});
    }
    table_each (struct step_slot, step, &unwinder->steps) {
        struct trace trace = trace_key_positions(step->key);
        trace.run_context = trace.run_context == LOST_CONTEXT ? EMPTY_PATH : contexts[trace.run_context];
        trace.branch_context = step->branch_context == LOST_CONTEXT ? EMPTY_PATH : contexts[step->branch_context];
        trace.count = step->count;
        trace.weight = step->weight;
        add_trace(steps, targets, target, trace);
    }
    counts->has_contexts = counts->traces.count > 0;
}

struct counts extract_counts(const struct census *census, const struct pooled_event *event, uint32_t target)
{
    struct counts counts = {0};
    extract_steps(&counts, census->wants.stacks ? &counts.stacks : &counts.traces, &census->targets,
                  &event->counters.unwinder, target);
    extract_traces(&counts.traces, &census->targets, &event->counters.traces, target);
    extract_traces(&counts.misses, &census->targets, &event->counters.misses, target);
    extract_traces(&counts.callers, &census->targets, &event->counters.callers, target);
    table_each (struct hit_slot, slot, &event->counters.hits) {
        struct hit hit = {targets_address(&census->targets, target, slot->key), slot->count, slot->weight};
        if (is_inside(hit.address))
            vector_push(&counts.hits, hit);
    }
    table_each (struct access_slot, slot, &event->counters.accesses) {
        struct access access = {targets_address(&census->targets, target, (uint32_t)slot->key.position),
                                slot->key.address % (UINT64_C(1) << DATA_ADDRESS_BITS), slot->count};
        if (slot->key.address >> DATA_ADDRESS_BITS == target)
            vector_push(&counts.accesses, access);
    }
    if (target < event->by_target.count)
        counts_add(&counts, &event->by_target.items[target]);
    counts_merge(&counts);
    return counts;
}

bool extract_has_accesses(const struct pooled_event *event, uint32_t target)
{
    return event->counters.accesses.count > 0 ||
           (target < event->by_target.count && event->by_target.items[target].accesses.count > 0);
}
