/* Choosing the event that a binary's profile is made from. */
#pragma once

#include "profile/count/census.h"

struct choice {
    const struct pooled_event *event;
    struct counts counts;                    /* with the weights not yet applied */
    const struct pooled_event *access_event; /* NULL if no sample touched the target's data */
    struct counts access_counts;
    uint64_t samples;        /* in the mappings of the target */
    uint64_t samples_astray; /* of those, where it has no code */
};

/* Picks the best event that has samples in the target, among those called `name` unless that is NULL. If there is none,
 * the error says why. `recordings` names the input in messages. */
MUST_USE struct error *choice_make(struct choice *choice, const struct census *census, uint32_t target,
                                   const char *name, const char *recordings);
/* Whether every event is one of loads, whose samples say little about code. */
bool choice_has_only_data(const struct census *census);
/* Adds the accesses of the event that has most. */
void choice_add_accesses(struct choice *choice, const struct census *census, uint32_t target);
void choice_free(struct choice *choice);
/* Adds to `error` the files that have most samples. */
struct error *choice_list_binaries(struct error *error, const struct census *census);
/* Refuses a raw hardware trace, unless branch stacks were recorded beside it or the user named an event. */
MUST_USE struct error *choice_check_trace(const struct recording *recording, const char *name);
