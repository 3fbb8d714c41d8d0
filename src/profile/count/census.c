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

/* `perf record -F` keeps adjusting the period. While it only wobbles, weighting each sample by it would add
 * nothing but rounding, so all get the mean. Returns that, or 0 if the periods really differ. */
static uint64_t steady_period(struct period_sums periods)
{
    const double most_relative_deviation = 0.15;
    double mean = (double)periods.sum / (double)periods.count;
    double variance = (double)periods.sum_of_squares / (double)periods.count - mean * mean;
    double most_deviation = most_relative_deviation * mean;
    return variance <= most_deviation * most_deviation ? (uint64_t)(periods.sum / periods.count) : 0;
}

static void add_share(struct census *census, struct pooled_event *pool, const char *path, uint32_t target,
                      uint64_t count)
{
    path = target == NO_TARGET ? path : census->targets.items[target].binary->path;
    table_slot(&pool->shares, struct pooled_share, {names_add(&census->strings, path, strlen(path)), target})->count +=
        count;
}

static void pool_tally(struct census *census, const struct tally *tally, const struct placement *placement)
{
    const struct events *events = &tally->recording->events;
    AUTO_FREE size_t *pools = memory_zeroed(events->count, sizeof *pools);
    for (size_t i = 0; tally->events && i < events->count; i++) {
        struct event_tally *event = &tally->events[i];
        if (event->periods.count == 0)
            continue;
        uint64_t period = steady_period(event->periods);
        if (period > 0)
            counters_set_period(&event->counters, period);
        pools[i] = pool_of(census, &events->items[i]);
        struct pooled_event *pool = &census->events.items[pools[i]];
        pool->samples += event->periods.count;
        pool->data_samples += event->data_samples;
        counters_absorb(&pool->counters, &event->counters);
    }
    vector_each (worker, &tally->workers) {
        table_each (struct share_slot, share, &worker->shares) {
            int64_t place = share->key.place;
            uint32_t target = place >= 0 ? placement->object_targets[place] : place == PLACE_AS_LINKED ? 0 : NO_TARGET;
            AUTO_FREE char *path =
                memory_printf("%s%s", tally_place_name(tally, MAX(place, PLACE_GUEST)),
                              place >= 0 && tally->recording->objects.items[place].was_replaced ? " (replaced)" : "");
            add_share(census, &census->events.items[pools[share->key.event]], path, target, share->count);
        }
    }
}

void census_import(struct census *census, const struct event *event, uint64_t samples, uint32_t target,
                   const struct counts *counts)
{
    size_t index = pool_of(census, event);
    struct pooled_event *pool = &census->events.items[index];
    while (pool->by_target.count <= target)
        vector_push(&pool->by_target, (struct counts){0});
    counts_add(&pool->by_target.items[target], counts);
    pool->samples += MAX(samples, counts_sample_count(counts));
    add_share(census, pool, census->targets.items[target].binary->path, target, counts_sample_count(counts));
    pool->data_samples += counts->accesses.count;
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
        sum->has_guessed_owners |= worker->unowned > 0 && tally->recording->has_shared_addresses;
        sum->other_pids += worker->other_pids;
    }
    if (losses->is_cut_short)
        vector_push(&census->cut_short, keep(census, tally->recording->path));
}

struct error *census_add(struct census *census, struct recording *recording, struct workers *workers)
{
    CLEANUP(placement_free) struct placement placement;
    TRY(placement_build(&placement, &census->targets, recording));
    CLEANUP(tally_free) struct tally tally;
    struct tally_request request = {&census->targets, &placement, &census->pids, census->wants};
    TRY(tally_recording(&tally, recording, request, workers));
    TRY(recording_confirm(recording));
    for (size_t i = 0; i < census->targets.count; i++) {
        census->targets.items[i].is_recorded |= placement.sightings.items[i].is_recorded;
        census->targets.items[i].is_unchecked |= placement.sightings.items[i].is_unchecked;
    }
    pool_tally(census, &tally, &placement);
    add_shortfall(census, &tally);
    return NULL;
}

bool census_has_samples(const struct census *census, uint32_t target)
{
    const char *path = census->targets.items[target].binary->path;
    struct pooled_share_key key = {names_find(&census->strings, path, strlen(path)), target};
    vector_each (pool, &census->events)
        if (table_find(&pool->shares, struct pooled_share, key))
            return true;
    return false;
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

void census_release_tables(struct census *census)
{
    vector_each (event, &census->events) {
        counters_free(&event->counters);
        vector_each (counts, &event->by_target)
            counts_free(counts);
        vector_free(&event->by_target);
    }
}

void census_free(struct census *census)
{
    census_release_tables(census);
    vector_each (event, &census->events)
        table_free(&event->shares);
    vector_free(&census->events);
    vector_free(&census->pids);
    vector_free(&census->cut_short);
    targets_free(&census->targets);
    names_free(&census->strings);
}
