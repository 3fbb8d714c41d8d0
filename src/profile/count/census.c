#include "profile/count/census.h"

#include "base/sort.h"
#include "perfdata/event_name.h"

struct pooled_share {
    struct pooled_share_key {
        uint32_t path, target;
    } key;
    uint64_t count;
};

static const char *keep(struct census *census, const char *text)
{
    return names_intern(&census->strings, text, strlen(text));
}

static size_t pool_of(struct census *census, const struct event *event)
{
    for (size_t i = 0; i < census->events.count; i++)
        if (event_same(&census->events.items[i].event, event))
            return i;
    vector_push(&census->events, (struct pooled_event){.event = *event});
    vector_last(&census->events)->event.name = keep(census, event->name);
    return census->events.count - 1;
}

/* `perf record -F` keeps adjusting the period. While it only wobbles, weighting each branch stack by it would add
 * nothing but rounding, so all get the mean. Returns that, or 0 if the periods really differ. */
static uint64_t steady_period(struct period_sums periods)
{
    const double most_relative_deviation = 0.15;
    double mean = (double)periods.sum / (double)periods.count;
    double variance = (double)periods.sum_of_squares / (double)periods.count - mean * mean;
    double most_deviation = most_relative_deviation * mean;
    return variance <= most_deviation * most_deviation ? (uint64_t)(periods.sum / periods.count) : 0;
}

static void pool_tables(struct pooled_event *pool, struct event_tally *tally, uint64_t steady)
{
    if (!pool->traces.slots) { /* taking over the first table saves filling one like it */
        pool->traces = tally->traces;
        tally->traces = (struct table){0};
        table_each (struct trace_slot, trace, &pool->traces)
            trace->weight = steady ? trace->count * steady : trace->weight;
    }
    table_each (struct trace_slot, trace, &tally->traces) {
        struct trace_slot *sum = table_slot(&pool->traces, struct trace_slot, trace->key);
        sum->count += trace->count;
        sum->weight += steady ? trace->count * steady : trace->weight;
    }
    table_each (struct hit_slot, hit, &tally->hits) {
        struct hit_slot *sum = table_slot(&pool->hits, struct hit_slot, hit->key);
        sum->count += hit->count;
        sum->weight += hit->weight;
    }
}

static void pool_tally(struct census *census, const struct tally *tally, const struct placement *placement)
{
    const struct events *events = &tally->recording->events;
    AUTO_FREE size_t *pools = memory_zeroed(events->count, sizeof *pools);
    for (size_t i = 0; i < events->count; i++) {
        struct period_sums periods = tally_periods(tally, i);
        if (periods.count == 0)
            continue;
        pools[i] = pool_of(census, &events->items[i]);
        census->events.items[pools[i]].samples += periods.count;
        vector_each (worker, &tally->workers)
            if (worker->events)
                pool_tables(&census->events.items[pools[i]], &worker->events[i], steady_period(periods));
    }
    vector_each (worker, &tally->workers) {
        table_each (struct share_slot, share, &worker->shares) {
            uint32_t target = share->key.place >= 0 ? placement->object_targets[share->key.place] : NO_TARGET;
            const char *path = target == NO_TARGET ? tally_place_name(tally, share->key.place)
                                                   : census->targets.items[target].binary->path;
            struct table *shares = &census->events.items[pools[share->key.event]].shares;
            table_slot(shares, struct pooled_share, {names_add(&census->strings, path, strlen(path)), target})->count +=
                share->count;
        }
    }
}

static void add_shortfall(struct census *census, const struct tally *tally)
{
    struct shortfall *sum = &census->shortfall;
    const struct losses *losses = &tally->recording->losses;
    sum->losses.records += losses->records;
    sum->losses.samples += losses->samples;
    sum->losses.throttles += losses->throttles;
    sum->losses.has_missing_mappings |= losses->has_missing_mappings;
    sum->damaged_samples += tally->damaged_samples;
    vector_each (worker, &tally->workers) {
        sum->left_out.doubled += worker->left_out.doubled;
        sum->left_out.wrong_path += worker->left_out.wrong_path;
        sum->other_pids += worker->other_pids;
    }
    if (losses->is_cut_short)
        vector_push(&census->cut_short, keep(census, tally->recording->path));
}

struct error *census_add(struct census *census, const struct recording *recording, struct workers *workers)
{
    CLEANUP(placement_free) struct placement placement;
    TRY(placement_build(&placement, &census->targets, recording));
    CLEANUP(tally_free) struct tally tally;
    TRY(tally_recording(&tally, recording, &placement, &census->pids, workers));
    pool_tally(census, &tally, &placement);
    add_shortfall(census, &tally);
    return NULL;
}

static int compare_shares(const void *left, const void *right)
{
    const struct share *a = left, *b = right;
    return COMPARE(b->count, a->count) ?: strcmp(a->path, b->path);
}

struct shares census_shares(const struct census *census, const struct pooled_event *event)
{
    struct table sums = {0};
    vector_each (pool, &census->events)
        if (!event || pool == event)
            table_each (struct pooled_share, share, &pool->shares)
                table_slot(&sums, struct pooled_share, share->key)->count += share->count;
    struct shares shares = {0};
    table_each (struct pooled_share, sum, &sums)
        vector_push(&shares, (struct share){census->strings.strings.items[sum->key.path], sum->key.target, sum->count});
    table_free(&sums);
    vector_sort(&shares, compare_shares);
    return shares;
}

/* Turns weights into counts, such that their sum stays the number of samples. */
struct scale {
    unsigned __int128 count, weight;
};

/* What was seen at all never rounds to "never ran". */
static uint64_t scaled(uint64_t weight, struct scale scale)
{
    return scale.weight ? (uint64_t)((weight * scale.count + scale.weight / 2) / scale.weight) ?: 1 : 1;
}

static void extract_traces(struct counts *counts, const struct targets *targets, const struct table *traces,
                           uint32_t target)
{
    struct scale scale = {0};
    table_each (struct trace_slot, slot, traces) {
        struct trace trace = trace_key_addresses(slot->key, targets, target);
        trace.count = slot->weight;
        if (!is_inside(trace.source) && !is_inside(trace.target))
            continue;
        counts->has_runs |= is_inside(trace.target) && is_inside(trace.end);
        vector_push(&counts->traces, trace);
        scale = (struct scale){scale.count + slot->count, scale.weight + slot->weight};
    }
    vector_each (trace, &counts->traces)
        trace->count = scaled(trace->count, scale);
    counts_sort_traces(counts);
}

static void extract_hits(struct counts *counts, const struct targets *targets, const struct table *hits,
                         uint32_t target)
{
    struct scale scale = {0};
    table_each (struct hit_slot, slot, hits) {
        struct hit hit = {targets_address(targets, target, slot->key), slot->weight};
        if (!is_inside(hit.address))
            continue;
        vector_push(&counts->hits, hit);
        scale = (struct scale){scale.count + slot->count, scale.weight + slot->weight};
    }
    vector_each (hit, &counts->hits)
        hit->count = scaled(hit->count, scale);
    vector_sort_by(&counts->hits, address);
    counts->sample_count = (uint64_t)scale.count;
}

struct counts census_counts(const struct census *census, const struct pooled_event *event, uint32_t target)
{
    struct counts counts = {0};
    extract_traces(&counts, &census->targets, &event->traces, target);
    extract_hits(&counts, &census->targets, &event->hits, target);
    return counts;
}

void census_free(struct census *census)
{
    vector_each (event, &census->events) {
        table_free(&event->traces);
        table_free(&event->hits);
        table_free(&event->shares);
    }
    vector_free(&census->events);
    vector_free(&census->pids);
    vector_free(&census->cut_short);
    targets_free(&census->targets);
    names_free(&census->strings);
}
