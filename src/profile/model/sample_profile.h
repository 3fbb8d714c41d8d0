/* A source-level profile: for each function, how often each of its lines ran, with inlined calls nested in it. */
#pragma once

#include "base/arena.h"

/* A line, counted from its function's first, and a discriminator that tells apart the blocks on it. They sort so. */
static inline uint64_t location_make(uint32_t line_offset, uint32_t discriminator)
{
    return (uint64_t)line_offset << 32 | discriminator;
}

static inline uint32_t location_line(uint64_t location)
{
    return (uint32_t)(location >> 32);
}

static inline uint32_t location_discriminator(uint64_t location)
{
    return (uint32_t)location;
}

struct call_target {
    const char *name;
    uint64_t count;
};

struct body_record {
    uint64_t location, count;
    ARENA_LIST(struct call_target) targets; /* by name while building; then by count, descending */
};

struct inlinee {
    uint64_t location;
    struct function_profile *profile;
};

/* Names are not copied: they must outlive the profile. */
struct function_profile {
    const char *name;
    uint64_t total;                         /* with its inlinees' */
    uint64_t head;                          /* how often it was entered */
    ARENA_LIST(struct body_record) records; /* by location */
    ARENA_LIST(struct inlinee) inlinees;    /* by location, then name */
};

struct sample_profile {
    VECTOR(struct function_profile *) functions;
    bool is_flow_sensitive; /* discriminators are whole, as -enable-fs-discriminator makes them */
    struct arena arena;
};

struct function_profile *function_profile_new(struct arena *arena, const char *name);
/* These add what is not there yet. A record moves when another is added. */
struct body_record *function_profile_record(struct arena *arena, struct function_profile *function, uint64_t location);
struct function_profile *function_profile_inlinee(struct arena *arena, struct function_profile *function,
                                                  uint64_t location, const char *name);
void body_record_add_call(struct arena *arena, struct body_record *record, const char *name, uint64_t count);

/* Raises each of the function's own counts to the sum of the calls made there. */
void function_profile_cover_calls(struct function_profile *function);

/* Removes the initializers of C++ globals, which have the same names in every file. Totals stay as they are. */
void sample_profile_drop_ambiguous(struct sample_profile *profile);
/* Puts functions and call targets in the order in which they are written: hottest first, then by name. */
void sample_profile_freeze(struct sample_profile *profile);
void sample_profile_free(struct sample_profile *profile);
