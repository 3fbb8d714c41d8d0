/* A source-level profile: for each function, how often each of its lines ran, with inlined calls nested in it. */
#pragma once

#include "base/arena.h"
#include "base/paths.h"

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

enum attribute_bit {
    ATTRIBUTE_WAS_INLINED = 1,
    ATTRIBUTE_SHOULD_INLINE = 2,
    ATTRIBUTE_DUPLICATED = 4, /* its counts are in its function's own profile too */
};

/* Names are not copied: they must outlive the profile. */
struct function_profile {
    const char *name;
    uint64_t total;    /* with its inlinees' */
    uint64_t head;     /* how often it was entered */
    uint64_t checksum; /* of its control flow, with probes */
    uint32_t attributes;
    ARENA_LIST(struct frame) context;       /* ending with itself, if contexts are not nested */
    ARENA_LIST(struct body_record) records; /* by location */
    ARENA_LIST(struct inlinee) inlinees;    /* by location, then name */
    ARENA_LIST(struct body_record) vtables; /* by location; the targets are vtable symbols, by name */
    /* Profiles of zeros whose records it is to get. Most contexts are merged away, so that is put off until the end. */
    ARENA_LIST(const struct function_profile *) owed_zeros;
};

struct sample_profile {
    VECTOR(struct function_profile *) functions;
    bool is_flow_sensitive; /* discriminators are whole, as -enable-fs-discriminator makes them */
    bool has_probes;        /* a location is a probe, not a line */
    bool has_contexts;      /* each function has its context, and no inlinees */
    bool is_preinlined, has_vtables;
    struct string_vector symbols; /* sorted: every function in the binary, so that one with no profile is known cold */
    struct arena arena;
};

struct function_profile *function_profile_new(struct arena *arena, const char *name);
/* These add what is not there yet. A record moves when another is added. */
struct body_record *function_profile_record(struct arena *arena, struct function_profile *function, uint64_t location);
struct function_profile *function_profile_inlinee(struct arena *arena, struct function_profile *function,
                                                  uint64_t location, const char *name);
void body_record_add_call(struct arena *arena, struct body_record *record, const char *name, uint64_t count);

void function_profile_add_vtable(struct arena *arena, struct function_profile *function, uint64_t location,
                                 const char *vtable, uint64_t count);

/* Only while building. NULL if there is none. */
struct call_target *function_profile_find_call(const struct function_profile *function, uint64_t location,
                                               const char *name);
/* Adds all of `more`'s counts, but not its own attributes. */
void function_profile_merge(struct arena *arena, struct function_profile *function,
                            const struct function_profile *more);
void function_profile_owe_zeros(struct arena *arena, struct function_profile *function,
                                const struct function_profile *zeros);
void function_profile_settle_zeros(struct arena *arena, struct function_profile *function);
/* Makes `callee` an inlinee, in place of the counts of the call. */
void function_profile_inline(struct arena *arena, struct function_profile *function, uint64_t location,
                             const struct function_profile *callee);
/* How often it was entered: its head count or else, as inlined functions have none, its first record's. */
uint64_t function_profile_entry_estimate(const struct function_profile *function);
/* Makes each total the sum of the counts in it. */
void function_profile_update_total(struct function_profile *function);
/* Raises each of the function's own counts to the sum of the calls made there. */
void function_profile_cover_calls(struct function_profile *function);

/* By context, frame by frame, or else by name. */
int function_profile_compare_names(const struct function_profile *a, const struct function_profile *b);
/* Puts functions and call targets in the order in which they are written: hottest first, then by name. */
void sample_profile_freeze(struct sample_profile *profile);
void sample_profile_free(struct sample_profile *profile);
