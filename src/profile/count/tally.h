/* Counts the samples of one recording, each thread into tables of its own. */
#pragma once

#include "profile/count/counters.h"

/* Places that stand in for an object. */
enum { PLACE_UNMAPPED = -1, PLACE_KERNEL = -2, PLACE_GUEST = -3, PLACE_AS_LINKED = -4 };

/* Where samples fell. */
struct share_slot {
    struct share_key {
        uint32_t event, pid;
        int64_t place; /* an index into the recording's objects, or one of the above */
    } key;
    uint64_t count;
};

struct period_sums {
    uint64_t count;
    unsigned __int128 sum, sum_of_squares;
};

struct event_tally {
    struct counters counters;
    uint64_t data_samples; /* those with a data address */
    struct period_sums periods;
};

struct worker_tally {
    struct event_tally *events; /* by the recording's index */
    struct table shares;
    struct u64_vector chain;
    struct false_entries left_out;
    uint64_t unowned;    /* samples whose process is a guess */
    uint64_t other_pids; /* samples that the filter kept out */
} PER_WORKER;

struct tally {
    const struct recording *recording;
    ARENA_LIST(struct worker_tally) workers;
    struct event_tally *events; /* the workers' own, added up; NULL if they read nothing */
    uint64_t damaged_samples;
};

/* What takes time to count, and only some uses need. */
struct tally_wants {
    bool contexts, mispredictions;
    bool stacks; /* of the samples themselves, in place of `contexts` */
};

struct tally_request {
    const struct targets *targets;
    const struct placement *placement;
    const struct u64_vector *pids; /* sorted; if it is empty, all processes count */
    struct tally_wants wants;
};

/* Free the tally even if this fails. */
MUST_USE struct error *tally_recording(struct tally *tally, const struct recording *recording,
                                       struct tally_request request, struct workers *workers);
/* The path of a share's object, or a name in brackets. */
const char *tally_place_name(const struct tally *tally, int64_t place);
void tally_free(struct tally *tally);
