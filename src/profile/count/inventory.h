/* A recording's samples by event, by process and by binary, with no binary at hand. */
#pragma once

#include "profile/count/tally.h"

struct listed_process {
    uint32_t key;        /* its pid */
    const char *command; /* its last name, or NULL */
    uint64_t samples;
};

struct listed_binary {
    const char *path;
    struct build_id build_id;
    uint64_t samples;
};

struct inventory {
    const struct recording *recording;
    uint64_t all_samples, counted_samples, damaged_samples;
    uint64_t *event_samples;
    VECTOR(struct listed_process) processes; /* those with samples; most first */
    VECTOR(struct listed_binary) binaries;   /* likewise */
};

/* Free the inventory even if this fails. */
MUST_USE struct error *inventory_take(struct inventory *inventory, const struct recording *recording,
                                      const struct u64_vector *pids, struct workers *workers);
/* Text does not declare its events, so only those with samples are real. */
bool inventory_lists_event(const struct inventory *inventory, size_t event);
void inventory_free(struct inventory *inventory);
