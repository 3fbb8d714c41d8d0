/* A profile of machine code, as BOLT reads it. */
#pragma once

#include "base/arena.h"

/* An offset in a function or a variable; with no name, somewhere unknown. In a pre-aggregated profile, an address. */
struct bolt_place {
    const char *name;
    uint64_t offset;
};

struct bolt_record {
    struct bolt_place from, to; /* a plain sample has only `from` */
    uint64_t count, misses;
    uint64_t run_end; /* in a pre-aggregated profile: of the straight run from `to`, or 0 */
};

struct bolt_records {
    VECTOR_FIELDS(struct bolt_record);
};

struct bolt_profile {
    struct bolt_records branches, accesses, samples;
    const char *event_name; /* of the samples */
    struct arena names;
};

static inline void bolt_profile_free(struct bolt_profile *profile)
{
    vector_free(&profile->branches);
    vector_free(&profile->accesses);
    vector_free(&profile->samples);
    arena_free(&profile->names);
}
