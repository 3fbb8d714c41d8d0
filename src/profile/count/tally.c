#include "profile/count/tally.h"

#include "base/sort.h"
#include "perfdata/callchain.h"
#include "perfdata/scan.h"

struct tally_job {
    struct tally *tally;
    struct tally_request request;
    struct scan scan;
};

/* The address space of the last sample, which usually serves the next as well. */
struct cached_moment {
    struct moment moment;
    uint32_t pid;
    bool is_set;
};

static inline const struct region *regions_at(struct cached_moment *cache, const struct timeline *timeline,
                                              uint32_t pid, uint64_t time)
{
    if (!cache->is_set || cache->pid != pid || time < cache->moment.first || time > cache->moment.last)
        *cache = (struct cached_moment){timeline_at(timeline, pid, time), pid, true};
    return cache->moment.regions;
}

static int64_t place_of(const struct recording *recording, const struct sample *sample, struct cached_moment caches[2])
{
    if (sample->mode >= MODE_HYPERVISOR)
        return PLACE_GUEST;
    bool in_kernel = sample->mode == MODE_KERNEL;
    const struct region *regions =
        regions_at(&caches[in_kernel], &recording->mappings, in_kernel ? KERNEL_PID : sample->pid, sample->time);
    const struct region *mapping = region_find(regions, sample->ip);
    if (mapping)
        return recording->changes.items[mapping->value].object;
    return in_kernel ? PLACE_KERNEL : PLACE_UNMAPPED;
}

static void count_access(struct event_tally *event, const struct region *data, uint32_t position,
                         const struct sample *sample)
{
    event->data_samples += sample->repeats;
    data = region_find(data, sample->data_address);
    if (data)
        table_slot(&event->counters.accesses, struct access_slot, {position, sample->data_address + data->value})
            ->count += sample->repeats;
}

static void count_caller(struct table *callers, const struct u64_vector *chain, const struct sample *sample,
                         struct view view)
{
    uint32_t caller = chain->count > 1 ? view_position(view, chain->items[1]) : OUTSIDE;
    if (caller == OUTSIDE)
        return;
    struct trace_slot *slot =
        table_slot(callers, struct trace_slot, trace_key_make(caller, view_position(view, sample->ip), NO_ADDRESS));
    slot->count += sample->repeats;
    slot->weight += sample->period * sample->repeats;
}

static void count_sample(const struct tally_job *job, unsigned worker, struct event_tally *event,
                         const struct sample *sample, struct view view)
{
    struct worker_tally *own = &job->tally->workers.items[worker];
    struct counters *counters = &event->counters;
    uint64_t weight = sample->period * sample->repeats;
    event->periods.count += sample->repeats;
    event->periods.sum += weight;
    event->periods.sum_of_squares += (unsigned __int128)weight * sample->period;
    if (sample->mode >= MODE_GUEST_KERNEL) /* a guest's addresses mean nothing in the host's address spaces */
        return;
    struct unwind_setting setting = {job->request.targets, job->tally->recording, worker};
    uint32_t position = view_position(view, sample->ip);
    if (position != OUTSIDE) {
        table_prefetch(&counters->hits, table_hash(&counters->hits, &position, sizeof position),
                       sizeof(struct hit_slot));
        if (cursor_left(&sample->callchain) > 0 && sample->event->branches != BRANCHES_ALL) {
            callchain_read(&own->chain, sample, job->tally->recording, sample->mode == MODE_KERNEL);
            count_caller(&counters->callers, &own->chain, sample, view);
        }
        if (cursor_left(&sample->callchain) > 0 && job->request.wants.stacks)
            unwinder_add_stack(&counters->unwinder, &setting, sample, view);
    }
    struct branch_reading reading = {sample, view, &own->left_out,
                                     job->request.wants.mispredictions ? &counters->misses : NULL};
    if (job->request.wants.contexts && sample->event->has_user_chains && sample->event->branches == BRANCHES_ALL)
        unwinder_add(&counters->unwinder, &setting, &reading);
    else if (sample->event->branches >= BRANCHES_FILTERED)
        branch_stack_count(&counters->traces, &reading);
    if (position != OUTSIDE) {
        struct hit_slot *hit = table_counter(&counters->hits, struct hit_slot, position);
        hit->count += sample->repeats;
        hit->weight += weight;
    }
}

static bool is_wanted(const struct u64_vector *pids, uint32_t pid)
{
    size_t within = count_up_to(pids->items, pids->count, sizeof(uint64_t), 0, pid);
    return pids->count == 0 || (within > 0 && pids->items[within - 1] == pid);
}

static struct error *tally_part(void *argument, size_t index, unsigned worker)
{
    struct tally_job *job = argument;
    const struct recording *recording = job->tally->recording;
    const struct timeline *windows = &job->request.placement->windows;
    struct worker_tally *own = &job->tally->workers.items[worker];
    if (!own->events)
        own->events = memory_zeroed(recording->events.count, sizeof *own->events);
    struct cached_moment mappings[2] = {0}, user_windows = {0}, kernel_windows = {0}, data = {0};
    struct sample_reader reader = scan_open_part(&job->scan, index);
    for (struct sample sample; scan_next_sample(&reader, &sample);) {
        if (!is_wanted(job->request.pids, sample.pid)) {
            own->other_pids += sample.repeats;
            continue;
        }
        own->unowned += sample.is_unowned;
        struct view view = {regions_at(&user_windows, windows, sample.pid, sample.time),
                            regions_at(&kernel_windows, windows, KERNEL_PID, sample.time)};
        bool is_as_linked = job->request.placement->is_as_linked && view_position(view, sample.ip) != OUTSIDE;
        uint32_t event = (uint32_t)(sample.event - recording->events.items);
        struct share_key share = {event, sample.pid,
                                  is_as_linked ? PLACE_AS_LINKED : place_of(recording, &sample, mappings)};
        table_slot(&own->shares, struct share_slot, share)->count += sample.repeats;
        count_sample(job, worker, &own->events[event], &sample, view);
        if (sample.data_address && sample.mode < MODE_GUEST_KERNEL)
            count_access(&own->events[event], regions_at(&data, &job->request.placement->data, sample.pid, sample.time),
                         view_position(view, sample.ip), &sample);
    }
    for (size_t i = 0; i < recording->events.count; i++)
        unwinder_flush(&own->events[i].counters.unwinder);
    return scan_close_part(&reader);
}

struct fold {
    VECTOR(struct event_tally *) parts;
    size_t event_count;
};

static void fold_pair(void *job, size_t index, unsigned worker)
{
    (void)worker;
    const struct fold *fold = job;
    struct event_tally *sums = fold->parts.items[index], *more = fold->parts.items[fold->parts.count - 1 - index];
    for (size_t i = 0; i < fold->event_count; i++) {
        counters_absorb(&sums[i].counters, &more[i].counters);
        sums[i].data_samples += more[i].data_samples;
        sums[i].periods.count += more[i].periods.count;
        sums[i].periods.sum += more[i].periods.sum;
        sums[i].periods.sum_of_squares += more[i].periods.sum_of_squares;
    }
}

/* In pairs, and those in pairs: one by one, adding up would take longer than counting on a large machine. */
static struct event_tally *add_up_workers(const struct tally *tally, const struct workers *workers)
{
    struct fold fold = {.event_count = tally->recording->events.count};
    vector_each (worker, &tally->workers)
        if (worker->events)
            vector_push(&fold.parts, worker->events);
    for (; fold.parts.count > 1; fold.parts.count -= fold.parts.count / 2)
        parallel_each(workers, fold.parts.count / 2, fold_pair, &fold);
    struct event_tally *sums = fold.parts.count > 0 ? fold.parts.items[0] : NULL;
    vector_free(&fold.parts);
    return sums;
}

struct error *tally_recording(struct tally *tally, const struct recording *recording, struct tally_request request,
                              struct workers *workers)
{
    *tally =
        (struct tally){recording, .workers = {parallel_allocate(workers, sizeof(struct worker_tally)), workers->count}};
    struct tally_job job = {.tally = tally, .request = request};
    scan_begin(&job.scan, recording, workers);
    struct error *error = parallel_for(workers, job.scan.parts.count, tally_part, &job);
    tally->damaged_samples = job.scan.damaged_samples;
    scan_end(&job.scan);
    tally->events = add_up_workers(tally, workers);
    return error;
}

const char *tally_place_name(const struct tally *tally, int64_t place)
{
    switch (place) {
    case PLACE_UNMAPPED: return "[unmapped]";
    case PLACE_KERNEL: return KERNEL_PATH;
    case PLACE_GUEST: return "[guest]";
    default: return tally->recording->objects.items[place].path;
    }
}

void tally_free(struct tally *tally)
{
    vector_each (worker, &tally->workers) {
        for (size_t i = 0; worker->events && i < tally->recording->events.count; i++)
            counters_free(&worker->events[i].counters);
        free(worker->events);
        table_free(&worker->shares);
        vector_free(&worker->chain);
    }
    free(tally->workers.items);
}
