#include "profile/count/inventory.h"

static int compare_processes(const void *left, const void *right)
{
    const struct listed_process *a = left, *b = right;
    return COMPARE(b->samples, a->samples) ?: COMPARE(a->key, b->key);
}

static int compare_binaries(const void *left, const void *right)
{
    const struct listed_binary *a = left, *b = right;
    return COMPARE(b->samples, a->samples) ?: strcmp(a->path, b->path) ?: memcmp(&a->build_id, &b->build_id, sizeof a->build_id);
}

/* A forked child goes by its parent's name until it takes its own. */
static void name_processes(struct table *processes, const struct recording *recording)
{
    vector_each (change, &recording->changes) {
        const struct listed_process *parent = table_find(processes, struct listed_process, change->parent);
        const char *command = change->kind == CHANGE_FORK && parent ? parent->command : change->command;
        if (command)
            table_slot(processes, struct listed_process, change->pid)->command = command;
    }
}

static void list_shares(struct inventory *inventory, const struct tally *tally)
{
    enum { STAND_INS = -PLACE_GUEST };
    const struct recording *recording = inventory->recording;
    AUTO_FREE uint64_t *by_place = memory_zeroed(STAND_INS + recording->objects.count, sizeof *by_place);
    CLEANUP(table_free) struct table processes = {0};
    name_processes(&processes, recording);
    vector_each (worker, &tally->workers) {
        table_each (struct share_slot, share, &worker->shares) {
            inventory->counted_samples += share->count;
            inventory->event_samples[share->key.event] += share->count;
            by_place[STAND_INS + share->key.place] += share->count;
            table_slot(&processes, struct listed_process, share->key.pid)->samples += share->count;
        }
    }
    table_each (struct listed_process, process, &processes)
        if (process->samples > 0)
            vector_push(&inventory->processes, *process);
    for (int32_t place = -STAND_INS; place < (int32_t)recording->objects.count; place++) {
        struct listed_binary binary = {tally_place_name(tally, place), .samples = by_place[STAND_INS + place]};
        if (place >= 0)
            binary.build_id = recording->objects.items[place].build_id;
        if (binary.samples > 0)
            vector_push(&inventory->binaries, binary);
    }
}

struct error *inventory_take(struct inventory *inventory, const struct recording *recording,
                             const struct u64_vector *pids, struct workers *workers)
{
    *inventory =
        (struct inventory){recording, .event_samples = memory_zeroed(recording->events.count, sizeof(uint64_t))};
    CLEANUP(tally_free) struct tally tally;
    TRY(tally_recording(&tally, recording,
                        (struct tally_request){.placement = &(struct placement){.object_targets = NULL}, .pids = pids},
                        workers));
    inventory->damaged_samples = tally.damaged_samples;
    list_shares(inventory, &tally);
    inventory->all_samples =
        recording->is_text ? inventory->counted_samples + tally.damaged_samples : recording->sample_count;
    vector_sort(&inventory->processes, compare_processes);
    vector_sort(&inventory->binaries, compare_binaries);
    return NULL;
}

bool inventory_lists_event(const struct inventory *inventory, size_t event)
{
    return !inventory->recording->is_text || inventory->event_samples[event] > 0;
}

void inventory_free(struct inventory *inventory)
{
    free(inventory->event_samples);
    vector_free(&inventory->processes);
    vector_free(&inventory->binaries);
}
