#include "profile/count/counters.h"

#define add_weighted(type, sums, more) \
    table_each (type, item, more) { \
        type *sum = table_slot(sums, type, item->key); \
        sum->count += item->count; \
        sum->weight += item->weight; \
    }

#define set_weights(type, table, period) \
    table_each (type, item, table) \
    item->weight = item->count * (period)

/* Each thread numbers its contexts in its own way. */
static void add_steps(struct unwinder *sums, const struct unwinder *more)
{
    AUTO_FREE uint32_t *renumbered =
        paths_add_all(&sums->contexts, &more->contexts, NULL); /* positions have no names */
    table_each (struct step_slot, step, &more->steps) {
        uint32_t context = trace_key_positions(step->key).run_context;
        struct step_slot *sum =
            table_slot(&sums->steps, struct step_slot,
                       trace_key_in_context(step->key, context == LOST_CONTEXT ? context : renumbered[context]));
        sum->count += step->count;
        sum->weight += step->weight;
        sum->branch_context = step->branch_context == LOST_CONTEXT ? LOST_CONTEXT : renumbered[step->branch_context];
    }
}

static size_t size_of(const struct counters *counters)
{
    return counters->traces.count + counters->unwinder.steps.count + counters->hits.count + counters->accesses.count;
}

void counters_absorb(struct counters *counters, struct counters *more)
{
    if (size_of(counters) < size_of(more)) {
        struct counters smaller = *counters;
        *counters = *more;
        *more = smaller;
    }
    add_weighted(struct trace_slot, &counters->traces, &more->traces);
    add_weighted(struct trace_slot, &counters->misses, &more->misses);
    add_weighted(struct trace_slot, &counters->callers, &more->callers);
    add_weighted(struct hit_slot, &counters->hits, &more->hits);
    table_each (struct access_slot, access, &more->accesses)
        table_slot(&counters->accesses, struct access_slot, access->key)->count += access->count;
    add_steps(&counters->unwinder, &more->unwinder);
    counters_free(more);
}

void counters_set_period(struct counters *counters, uint64_t period)
{
    set_weights(struct trace_slot, &counters->traces, period);
    set_weights(struct trace_slot, &counters->misses, period);
    set_weights(struct trace_slot, &counters->callers, period);
    set_weights(struct hit_slot, &counters->hits, period);
    set_weights(struct step_slot, &counters->unwinder.steps, period);
}

void counters_free(struct counters *counters)
{
    table_free(&counters->traces);
    table_free(&counters->misses);
    table_free(&counters->callers);
    table_free(&counters->hits);
    table_free(&counters->accesses);
    unwinder_free(&counters->unwinder);
    *counters = (struct counters){0};
}
