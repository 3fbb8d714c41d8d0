/* The trees are treaps: ordered by address, and balanced by keeping higher pseudo-random priorities nearer the root. */
#include "perfdata/timeline.h"

#include "base/sort.h"

struct state {
    uint64_t time;
    struct region *regions;
};

struct process {
    uint32_t key;
    ARENA_LIST(struct state) states;
};

static struct region *latest(const struct timeline *timeline, uint32_t pid)
{
    const struct process *process = table_find(&timeline->processes, struct process, pid);
    return process ? vector_last(&process->states)->regions : NULL;
}

static void publish(struct timeline *timeline, uint32_t pid, uint64_t time, struct region *regions)
{
    timeline->generation++;
    if (regions == latest(timeline, pid))
        return;
    struct process *process = table_slot(&timeline->processes, struct process, pid);
    arena_list_insert(&timeline->arena, &process->states, process->states.count, (struct state){time, regions});
}

/* A node that may be changed: published ones are copied first. */
static struct region *own(struct timeline *timeline, struct region *node)
{
    if (node->generation != timeline->generation) {
        node = arena_copy(&timeline->arena, node, sizeof *node);
        node->generation = timeline->generation;
    }
    return node;
}

static struct region *leaf(struct timeline *timeline, uint64_t start, uint64_t end, uint64_t value)
{
    if (start >= end)
        return NULL;
    struct region node = {start, end, value, .priority = (uint32_t)hash_bytes(&start, sizeof start),
                          .generation = timeline->generation};
    return arena_copy(&timeline->arena, &node, sizeof node);
}

/* All of `lower` lies below all of `higher`. */
static struct region *join(struct timeline *timeline, struct region *lower, struct region *higher)
{
    struct region *root, **link = &root;
    while (lower && higher) {
        if (lower->priority > higher->priority) {
            *link = own(timeline, lower);
            link = &(*link)->higher;
            lower = *link;
        } else {
            *link = own(timeline, higher);
            link = &(*link)->lower;
            higher = *link;
        }
    }
    *link = lower ?: higher;
    return root;
}

/* What lies below `limit`. A region that crosses it is shortened. */
static struct region *part_below(struct timeline *timeline, struct region *node, uint64_t limit)
{
    struct region *root, **link = &root;
    while (node) {
        if (node->start >= limit) {
            node = node->lower;
            continue;
        }
        *link = own(timeline, node);
        (*link)->end = MIN(node->end, limit);
        link = &(*link)->higher;
        node = *link;
    }
    *link = NULL;
    return root;
}

static struct region *part_from(struct timeline *timeline, struct region *node, uint64_t limit)
{
    struct region *root, **link = &root, *remains = NULL;
    while (node) {
        if (node->start < limit) {
            if (node->end > limit) /* a new start needs a new priority, or the pieces of one region would tie */
                remains = leaf(timeline, limit, node->end, node->value);
            node = node->higher;
            continue;
        }
        *link = own(timeline, node);
        link = &(*link)->lower;
        node = *link;
    }
    *link = NULL;
    return join(timeline, remains, root);
}

static void replace(struct timeline *timeline, uint32_t pid, uint64_t time, uint64_t start, uint64_t end,
                    struct region *replacement)
{
    struct region *old = latest(timeline, pid);
    struct region *lower = part_below(timeline, old, start), *higher = part_from(timeline, old, end);
    publish(timeline, pid, time, join(timeline, join(timeline, lower, replacement), higher));
}

void timeline_assign(struct timeline *timeline, uint32_t pid, uint64_t time, struct region region)
{
    if (region.start < region.end)
        replace(timeline, pid, time, region.start, region.end, leaf(timeline, region.start, region.end, region.value));
}

void timeline_erase(struct timeline *timeline, uint32_t pid, uint64_t time, uint64_t start, uint64_t end)
{
    const struct region *node = latest(timeline, pid);
    while (node && (node->end <= start || node->start >= end))
        node = node->end <= start ? node->higher : node->lower;
    if (node && start < end)
        replace(timeline, pid, time, start, end, NULL);
}

void timeline_copy(struct timeline *timeline, uint32_t pid, uint64_t time, uint32_t parent)
{
    publish(timeline, pid, time, latest(timeline, parent));
}

void timeline_clear(struct timeline *timeline, uint32_t pid, uint64_t time)
{
    publish(timeline, pid, time, NULL);
}

struct moment timeline_at(const struct timeline *timeline, uint32_t pid, uint64_t time)
{
    struct moment moment = {.last = UINT64_MAX};
    const struct process *process = table_find(&timeline->processes, struct process, pid);
    if (!process)
        return moment;
    size_t past = vector_count_up_to(&process->states, time, time);
    if (past > 0) {
        moment.regions = process->states.items[past - 1].regions;
        moment.first = process->states.items[past - 1].time;
    }
    if (past < process->states.count)
        moment.last = process->states.items[past].time - 1;
    return moment;
}

void timeline_free(struct timeline *timeline)
{
    table_free(&timeline->processes);
    arena_free(&timeline->arena);
}
