#include "profile/count/counts.h"

void counts_merge(struct counts *counts)
{
    vector_sort_by(&counts->traces, contexts, source, end, target);
    vector_add_up_equals(&counts->traces, count);
    vector_sort_by(&counts->misses, source, target);
    vector_add_up_equals(&counts->misses, count);
    vector_sort_by(&counts->callers, source, target);
    vector_add_up_equals(&counts->callers, count);
    vector_sort_by(&counts->hits, address);
    vector_add_up_equals(&counts->hits, count);
    vector_sort_by(&counts->accesses, address, instruction);
    vector_add_up_equals(&counts->accesses, count);
    counts->merged_count = counts->traces.count + counts->hits.count;
    vector_each (trace, &counts->traces)
        counts->has_runs |= is_inside(trace->target) && is_inside(trace->end);
}

void counts_add(struct counts *counts, const struct counts *more)
{
    AUTO_FREE uint32_t *renumbered = paths_add_all(&counts->contexts, &more->contexts, &counts->names);
    vector_each (trace, &more->traces) {
        vector_push(&counts->traces, *trace);
        vector_last(&counts->traces)->branch_context = renumbered[trace->branch_context];
        vector_last(&counts->traces)->run_context = renumbered[trace->run_context];
    }
    vector_append(&counts->misses, more->misses.items, more->misses.count);
    vector_append(&counts->callers, more->callers.items, more->callers.count);
    vector_append(&counts->hits, more->hits.items, more->hits.count);
    vector_append(&counts->accesses, more->accesses.items, more->accesses.count);
    counts->has_contexts |= more->has_contexts;
    /* Thousands of hosts mostly repeat each other, so memory need not grow with their number. */
    if (counts->traces.count + counts->hits.count > 4 * counts->merged_count)
        counts_merge(counts);
}

void counts_recognize_hits(struct counts *counts)
{
    vector_each (trace, &counts->traces)
        if (trace->source != NO_ADDRESS || trace->target != trace->end || counts->has_contexts)
            return;
    vector_each (trace, &counts->traces)
        vector_push(&counts->hits, (struct hit){trace->target, trace->count, trace->weight});
    counts->traces.count = 0;
    counts->has_runs = false;
}

struct scale {
    unsigned __int128 count, weight;
};

/* What was seen at all never rounds to "never ran". */
static uint64_t scaled(uint64_t weight, struct scale scale)
{
    return scale.weight ? (uint64_t)((weight * scale.count + scale.weight / 2) / scale.weight) ?: 1 : 1;
}

void counts_apply_weights(struct counts *counts)
{
    struct scale traces = {0}, hits = {0};
    vector_each (trace, &counts->traces)
        traces = (struct scale){traces.count + trace->count, traces.weight + trace->weight};
    vector_each (trace, &counts->traces)
        trace->count = scaled(trace->weight, traces);
    vector_each (miss, &counts->misses)
        miss->count = scaled(miss->weight, traces);
    vector_each (hit, &counts->hits)
        hits = (struct scale){hits.count + hit->count, hits.weight + hit->weight};
    vector_each (hit, &counts->hits)
        hit->count = scaled(hit->weight, hits);
    vector_each (caller, &counts->callers)
        caller->count = scaled(caller->weight, hits);
    vector_each (stack, &counts->stacks)
        stack->count = scaled(stack->weight, hits);
}

uint64_t counts_sample_count(const struct counts *counts)
{
    return counts_samples_within(counts, (struct interval){OUTSIDE, UINT64_MAX});
}

uint64_t counts_samples_within(const struct counts *counts, struct interval extent)
{
    uint64_t sum = 0;
    for (size_t i = extent.start > 0 ? vector_count_up_to(&counts->hits, address, extent.start - 1) : 0;
         i < counts->hits.count && counts->hits.items[i].address < extent.end; i++)
        sum += counts->hits.items[i].count;
    return sum;
}

void counts_free(struct counts *counts)
{
    vector_free(&counts->traces);
    vector_free(&counts->misses);
    vector_free(&counts->callers);
    vector_free(&counts->stacks);
    vector_free(&counts->hits);
    vector_free(&counts->accesses);
    paths_free(&counts->contexts);
    names_free(&counts->names);
    *counts = (struct counts){0};
}

void flow_merge(struct flow *flow)
{
    vector_sort_by(&flow->runs, to, from, context);
    vector_add_up_equals(&flow->runs, count);
    vector_sort_by(&flow->branches, to, from, context);
    vector_add_up_equals(&flow->branches, count);
}

static struct ties take_ties(struct ties *rest, uint64_t context)
{
    struct ties part = {.items = rest->items};
    for (; rest->count > 0 && rest->items->context == context; rest->items++, rest->count--)
        part.count++;
    return part;
}

uint64_t flow_take_context(struct flow *rest, struct flow *part)
{
    uint64_t context = MIN(rest->runs.count ? rest->runs.items->context : UINT64_MAX,
                           rest->branches.count ? rest->branches.items->context : UINT64_MAX);
    *part = (struct flow){take_ties(&rest->runs, context), take_ties(&rest->branches, context)};
    return context;
}

/* How many of the ties belong to the shares before `index`. */
static size_t share_start(const struct flow *flow, const struct ties *ties, size_t index, size_t count)
{
    if (index == 0 || index == count || flow->runs.count == 0)
        return index == 0 ? 0 : ties->count;
    return vector_count_up_to(ties, context, flow->runs.items[flow->runs.count * index / count].context);
}

static struct ties share_of(const struct flow *flow, const struct ties *ties, size_t index, size_t count)
{
    size_t first = share_start(flow, ties, index, count), end = share_start(flow, ties, index + 1, count);
    return first < end ? (struct ties){.items = ties->items + first, .count = end - first} : (struct ties){0};
}

struct flow flow_share(const struct flow *flow, size_t index, size_t count)
{
    return (struct flow){share_of(flow, &flow->runs, index, count), share_of(flow, &flow->branches, index, count)};
}

void flow_free(struct flow *flow)
{
    vector_free(&flow->runs);
    vector_free(&flow->branches);
}
