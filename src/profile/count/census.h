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
    uint64_t samples, data_samples;
    struct counters counters;
    struct table shares;
    VECTOR(struct counts) by_target; /* what fleet files add; may be shorter than the targets */
};

/* What could not be used, over all recordings. */
struct shortfall {
    struct losses losses;
    struct false_entries left_out;
    uint64_t damaged_samples, other_pids;
    bool has_guessed_owners; /* text gave no pids, and its processes had different files at one address */
};

struct census {
    struct targets targets;
    struct tally_wants wants;
    struct u64_vector pids;             /* sorted; set them before adding a recording */
    VECTOR(struct pooled_event) events; /* those with samples */
    struct shortfall shortfall;
    struct string_vector cut_short; /* the paths of recordings that were */
    struct names strings;
};

/* If it fails, it has added nothing. */
MUST_USE struct error *census_add(struct census *census, struct recording *recording, struct workers *workers);
/* Adds what another run counted in one target, out of `samples` in all. */
void census_import(struct census *census, const struct event *event, uint64_t samples, uint32_t target,
                   const struct counts *counts);
bool census_has_samples(const struct census *census, uint32_t target);
/* Where the samples of one event went, or of all if `event` is NULL. Most first. */
struct shares census_shares(const struct census *census, const struct pooled_event *event);
/* Frees all but the events and their shares, once no more counts are to be extracted. */
void census_release_tables(struct census *census);
void census_free(struct census *census);
