/* As gcc/auto-profile.cc reads it. Words have 32 bits and counters 64, and nothing is aligned.
 *
 *     header       "adcg", the version, 0
 *     summary      in version 3: as LLVM's, from which GCC takes its threshold for hot code
 *     names        in version 3 with source files, which pgen leaves unknown, as a wrong one does harm
 *     functions    for each: head count; in version 3 a time; body
 *     modules, working set    both empty
 *
 * A body is its name, its positions with their call targets, and its inlined calls with their bodies.
 */
#include "profile/format/gcov.h"

#include "profile/format/name_table.h"
#include "profile/model/summary.h"

#define MAGIC 0x67636461U
#define TAG_SUMMARY 0xa8000000U
#define TAG_NAMES 0xaa000000U
#define TAG_FUNCTIONS 0xac000000U
#define TAG_MODULES 0xae000000U
#define TAG_WORKING_SET 0xaf000000U
#define NO_FILE UINT32_MAX
enum { CALL_TARGET_HISTOGRAM = 7, WORKING_SET_SIZE = 128 * 12 };

static size_t open_part(struct buffer *out, uint32_t tag)
{
    buffer_u32(out, tag);
    buffer_u32(out, 0);
    return out->count;
}

static void close_part(struct buffer *out, size_t start)
{
    memcpy(out->items + start - 4, &(uint32_t){(uint32_t)((out->count - start) / 4)}, 4);
}

static void put_summary(struct buffer *out, const struct sample_profile *profile)
{
    struct summary summary = summary_compute(profile);
    const uint64_t counters[] = {summary.sum,          summary.largest,        summary.largest_head,
                                 summary.record_count, summary.function_count, SUMMARY_CUTOFF_COUNT};
    buffer_u32(out, TAG_SUMMARY);
    buffer_bytes(out, counters, sizeof counters);
    for (size_t i = 0; i < SUMMARY_CUTOFF_COUNT; i++) {
        buffer_u32(out, (uint32_t)summary.entries[i].cutoff);
        buffer_u64(out, summary.entries[i].smallest);
        buffer_u64(out, summary.entries[i].how_many);
    }
}

static void put_name(struct buffer *out, const char *name, unsigned version)
{
    size_t length = strlen(name), size = version == 1 ? roundup(length + 1, 4UL) : length + 1;
    buffer_u32(out, (uint32_t)(version == 1 ? size / 4 : size));
    buffer_bytes(out, name, length);
    buffer_repeat(out, 0, size - length);
    if (version >= 3)
        buffer_u32(out, NO_FILE);
}

/* No function may have the index 0. */
static uint32_t index_of(const struct name_table *names, const char *name)
{
    return (uint32_t)name_table_index(names, name) + 1;
}

static void put_location(struct buffer *out, uint64_t location)
{
    buffer_u32(out, location_line(location) << 16 | location_discriminator(location));
}

static void put_body(struct buffer *out, const struct function_profile *function, const struct name_table *names)
{
    buffer_u32(out, index_of(names, function->name));
    buffer_u32(out, (uint32_t)function->records.count);
    buffer_u32(out, (uint32_t)function->inlinees.count);
    vector_each (record, &function->records) {
        put_location(out, record->location);
        buffer_u32(out, (uint32_t)record->targets.count);
        buffer_u64(out, record->count);
        vector_each (target, &record->targets) {
            buffer_u32(out, CALL_TARGET_HISTOGRAM);
            buffer_u64(out, index_of(names, target->name));
            buffer_u64(out, target->count);
        }
    }
    vector_each (inlinee, &function->inlinees) {
        put_location(out, inlinee->location);
        put_body(out, inlinee->profile, names);
    }
}

void gcov_write(struct buffer *out, const struct sample_profile *profile, unsigned version)
{
    buffer_bytes(out, (const uint32_t[]){MAGIC, version, 0}, 12);
    if (version >= 3)
        put_summary(out, profile);

    CLEANUP(name_table_free) struct name_table names = name_table_build(profile, false);
    size_t start = open_part(out, TAG_NAMES);
    if (version >= 3)
        buffer_u32(out, 0);
    buffer_u32(out, (uint32_t)names.names.count + 1);
    put_name(out, "", version);
    vector_each (name, &names.names)
        put_name(out, *name, version);
    close_part(out, start);

    start = open_part(out, TAG_FUNCTIONS);
    buffer_u32(out, (uint32_t)profile->functions.count);
    vector_each (function, &profile->functions) {
        buffer_u64(out, (*function)->head);
        if (version >= 3)
            buffer_u64(out, 0);
        put_body(out, *function, &names);
    }
    close_part(out, start);

    start = open_part(out, TAG_MODULES);
    buffer_u32(out, 0);
    close_part(out, start);
    start = open_part(out, TAG_WORKING_SET);
    buffer_repeat(out, 0, WORKING_SET_SIZE);
    close_part(out, start);
}
