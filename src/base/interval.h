/* Sets of addresses, as intervals. */
#pragma once

#include "base/sort.h"

struct interval {
    uint64_t start, end; /* the end is not included */
};

struct intervals {
    VECTOR_FIELDS(struct interval);
};

static inline bool interval_holds(struct interval interval, uint64_t address)
{
    return address >= interval.start && address < interval.end;
}

static inline void intervals_add(struct intervals *set, uint64_t start, uint64_t end)
{
    vector_push(set, (struct interval){start, end});
}

/* Sorts the intervals and joins those that touch. */
void intervals_normalize(struct intervals *set);

/* Whether a normalized set has an address in `interval`, which is not empty. */
static inline bool intervals_overlap(const struct intervals *set, struct interval interval)
{
    const struct interval *last = vector_floor(set, start, interval.end - 1);
    return last && last->end > interval.start;
}
