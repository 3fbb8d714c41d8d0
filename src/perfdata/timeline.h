/* A value for each address, of each process, at each time. A zeroed timeline is empty.
 *
 * Each state of an address space is a search tree that shares all it can with the state before. A change then costs
 * logarithmic time and space, a fork costs nothing, and threads can look at any time without locks.
 */
#pragma once

#include "base/arena.h"
#include "base/table.h"

/* A node of a tree, and the tree below it. NULL is an empty address space. */
struct region {
    uint64_t start, end, value;
    struct region *lower, *higher;
    uint32_t priority, generation;
};

struct timeline {
    struct table processes;
    struct arena arena;
    uint32_t generation;
};

/* An address space, and the times at which it held. */
struct moment {
    const struct region *regions;
    uint64_t first, last;
};

/* Changes must be made in order of time. A region replaces what it overlaps. */
void timeline_assign(struct timeline *timeline, uint32_t pid, uint64_t time, struct region region);
void timeline_erase(struct timeline *timeline, uint32_t pid, uint64_t time, uint64_t start, uint64_t end);
void timeline_copy(struct timeline *timeline, uint32_t pid, uint64_t time, uint32_t parent);
void timeline_clear(struct timeline *timeline, uint32_t pid, uint64_t time);

struct moment timeline_at(const struct timeline *timeline, uint32_t pid, uint64_t time);
void timeline_free(struct timeline *timeline);

static inline const struct region *region_find(const struct region *region, uint64_t address)
{
    while (region && address - region->start >= region->end - region->start)
        region = address < region->start ? region->lower : region->higher;
    return region;
}
