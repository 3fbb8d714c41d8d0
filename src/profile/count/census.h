/* The samples of any number of recordings, pooled by event. Different events are never added up. */
#pragma once

#include "profile/count/tally.h"

/* Samples in one file. */
struct share {
    const char *path;
    uint32_t target; /* or NO_TARGET */
    uint64_t count;
};

struct shares {
    VECTOR_FIELDS(struct share);
};

struct pooled_event {
    struct event event; /* the first of its kind */
    uint64_t samples;
    struct table traces, hits, shares;
};

/* What could not be used, over all recordings. */
struct shortfall {
    struct losses losses;
    struct false_entries left_out;
    uint64_t damaged_samples, other_pids;
};

struct census {
    struct targets targets;
    struct u64_vector pids;             /* sorted; set them before adding a recording */
    VECTOR(struct pooled_event) events; /* those with samples */
    struct shortfall shortfall;
    struct string_vector cut_short; /* the paths of recordings that were */
    struct names strings;
};

MUST_USE struct error *census_add(struct census *census, const struct recording *recording, struct workers *workers);
/* Where the samples of one event went, or of all if `event` is NULL. Most first. */
struct shares census_shares(const struct census *census, const struct pooled_event *event);
/* What `event` says about one target. */
struct counts census_counts(const struct census *census, const struct pooled_event *event, uint32_t target);
void census_free(struct census *census);
