/* What was counted of one event, by position: first by one thread, then by all, then over all recordings. */
#pragma once

#include "profile/count/unwind.h"

struct hit_slot {
    uint32_t key; /* a position */
    uint64_t count, weight;
};

struct access_slot {
    struct access_key {
        uint64_t position, address; /* the second with its target above DATA_ADDRESS_BITS */
    } key;
    uint64_t count;
};

/* Zeroed, it is empty. */
struct counters {
    struct table traces, misses, callers; /* of trace_slot */
    struct table hits, accesses;
    struct unwinder unwinder; /* takes the place of `traces` where there are call chains */
};

/* Adds all of `more`, which is left empty. */
void counters_absorb(struct counters *counters, struct counters *more);
/* Weighs every sample as if it had this period. */
void counters_set_period(struct counters *counters, uint64_t period);
void counters_free(struct counters *counters);
