/* A MemProf profile: how each heap allocation context behaved, and which static data is hot or cold. */
#pragma once

#include "base/names.h"
#include "base/paths.h"

/* The fields of a memory info block, by their ids in LLVM. */
enum block_field {
    BLOCK_ALLOC_COUNT = 1,
    BLOCK_TOTAL_SIZE = 5,
    BLOCK_ALLOC_TIME = 8,
    BLOCK_DEALLOC_TIME = 9,
    BLOCK_TOTAL_LIFETIME = 10,
    BLOCK_ALLOC_CPU = 13,
    BLOCK_DEALLOC_CPU = 14,
    BLOCK_OVERLAPS = 16,
    BLOCK_SAME_ALLOC_CPU = 17,
    BLOCK_SAME_DEALLOC_CPU = 18,
    BLOCK_TOTAL_LIFETIME_DENSITY = 23,
    BLOCK_HISTOGRAM_SIZE = 26,
    BLOCK_HISTOGRAM = 27,
    BLOCK_FIELD_END,
};

/* What a compiler looks at. */
enum {
    USUAL_SCHEMA =
        1 << BLOCK_ALLOC_COUNT | 1 << BLOCK_TOTAL_SIZE | 1 << BLOCK_TOTAL_LIFETIME | 1 << BLOCK_TOTAL_LIFETIME_DENSITY
};
enum { FULL_SCHEMA = (1 << BLOCK_FIELD_END) - 2 };

struct block_field_spec {
    const char *name;
    uint8_t size;
    enum combining { KEEP, ADD, LEAST, MOST, LATEST } combining;
};

extern const struct block_field_spec block_fields[BLOCK_FIELD_END];

/* The behaviour of the allocations of one context. */
struct memory_block {
    uint64_t fields[BLOCK_FIELD_END];
    ARENA_LIST(uint64_t) histogram; /* accesses to each 8 bytes; only raw profiles have it */
};

struct heap_frame {
    uint64_t function; /* a GUID */
    uint32_t line_offset, column;
    uint64_t is_inlined;
};

struct allocation_site {
    uint32_t stack;
    const struct memory_block *block;
};

struct call_site {
    uint32_t stack; /* the inline chain of one call */
    ARENA_LIST(uint64_t) callees;
};

struct heap_record {
    uint64_t function;
    ARENA_LIST(struct allocation_site) allocations;
    ARENA_LIST(struct call_site) calls;
};

struct source_place {
    const char *file;
    uint32_t line;
};

/* A variable, or else a string literal. */
struct data_record {
    const char *symbol;
    uint64_t hash, count;
    ARENA_LIST(struct source_place) places;
};

struct heap_summary {
    uint64_t contexts, cold_contexts, hot_contexts, largest_cold, largest_warm, largest_hot;
};

/* Zeroed, it is empty. Whatever is added merges with what is there. */
struct memory_profile {
    VECTOR(struct heap_record) records; /* in order of first use */
    VECTOR(struct heap_frame) frames;
    struct paths stacks; /* whose frames have an index into `frames` for a location */
    uint32_t schema;     /* a bit for each field that the blocks have */

    bool has_data;
    VECTOR(struct data_record) data;
    struct string_vector cold_symbols;
    struct u64_vector cold_hashes;

    struct table record_indexes, frame_indexes, call_indexes, data_indexes, function_names;
    struct names strings;
    struct arena arena;
};

/* The stack `outer` with one more frame inside it. */
uint32_t memory_profile_push(struct memory_profile *profile, uint32_t outer, struct heap_frame frame);
/* A record moves when another is added. */
struct heap_record *memory_profile_record(struct memory_profile *profile, uint64_t function);
void memory_profile_add_allocation(struct memory_profile *profile, uint64_t function, struct allocation_site site);
struct call_site *memory_profile_call(struct memory_profile *profile, uint64_t function, uint32_t stack);
void call_site_add_callee(struct memory_profile *profile, struct call_site *site, uint64_t callee);

/* Names are kept once for each function, to be shown, and are never stored. Returns the GUID. */
uint64_t memory_profile_name_function(struct memory_profile *profile, const char *name, size_t length);
/* NULL if it is not known. */
const char *memory_profile_function_name(const struct memory_profile *profile, uint64_t function);

const char *memory_profile_string(struct memory_profile *profile, const char *text, size_t length);
/* `symbol` is cut as a compiler cuts it for the look-up; if it is NULL, the record is that of a literal. */
struct data_record *memory_profile_data(struct memory_profile *profile, const char *symbol, uint64_t hash);
void data_record_add_place(struct memory_profile *profile, struct data_record *record, const char *file, uint32_t line);

/* Sorts the data, hottest first. What any input saw accessed is not cold. */
void memory_profile_freeze(struct memory_profile *profile);
struct heap_summary memory_profile_summarize(const struct memory_profile *profile);
void memory_profile_free(struct memory_profile *profile);

static inline struct heap_frame memory_profile_innermost(const struct memory_profile *profile, uint64_t stack)
{
    return profile->frames.items[paths_at(&profile->stacks, stack).frame.location];
}

/* Loops over the frames of a stack, innermost first, with `part` as the stack that ends in each. */
#define stack_each(part, profile, stack) \
    for (uint64_t part = (stack); part != EMPTY_PATH; part = paths_at(&(profile)->stacks, part).outer)
