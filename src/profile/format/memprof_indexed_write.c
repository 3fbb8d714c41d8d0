/* See llvm/lib/ProfileData/IndexedMemProfData.cpp. MemProf is one section of the container for instrumented profiles.
 * Numbers are u64, and offsets are from the start of the file, unless it says otherwise.
 *
 *     header     version; offsets of the stacks, records, buckets and data; a summary
 *     schema     a count, and the ids of the fields that blocks have
 *     frames     GUID, u32 line offset, u32 column, u8 inlined
 *     stacks     u32s: a length, then frame indexes, innermost first; -N says to read on N words later
 *     records    a hash table on disk: for each bucket a u16 count and its records; then the buckets' offsets
 *     data       names; the hashes of cold literals; records
 */
#include "profile/format/memprof_indexed.h"

#include "base/sort.h"
#include "profile/model/summary.h"

enum { CONTAINER_VERSION = 13, VERSION = 4, CONTAINER_OFFSETS = 0x20 };
enum { COUNTERS_AT, MEMPROF_AT, BINARY_IDS_AT, TRACES_AT, VTABLES_AT, CONTAINER_OFFSET_COUNT };
enum { STACKS_AT, RECORDS_AT, BUCKETS_AT, DATA_AT, OFFSET_COUNT };

static void put_zeros(struct buffer *out, size_t words)
{
    buffer_repeat(out, 0, 8 * words);
}

/* Makes the word with this index, counted from `table`, point to what is written next. */
static void point_here(struct buffer *out, size_t table, size_t index)
{
    memcpy(out->items + table + 8 * index, &(uint64_t){out->count}, 8);
}

static void put_container_start(struct buffer *out)
{
    enum { SUMMARY_FIELDS = 6 };
    buffer_u64(out, INDEXED_MAGIC);
    buffer_u64(out, CONTAINER_VERSION | INDEXED_HAS_MEMPROF);
    put_zeros(out, 2 + CONTAINER_OFFSET_COUNT);
    buffer_u64(out, SUMMARY_FIELDS);
    buffer_u64(out, SUMMARY_CUTOFF_COUNT);
    put_zeros(out, SUMMARY_FIELDS);
    struct summary empty = summary_compute(&(struct sample_profile){0});
    for (size_t i = 0; i < SUMMARY_CUTOFF_COUNT; i++) {
        buffer_u64(out, empty.entries[i].cutoff);
        put_zeros(out, 2);
    }
    point_here(out, CONTAINER_OFFSETS, COUNTERS_AT);
    buffer_u64(out, 1); /* one bucket, no entries */
    put_zeros(out, 2);
    point_here(out, CONTAINER_OFFSETS, MEMPROF_AT);
}

/* Jumps go only forwards, so the array is built backwards: each stack adds the frames that no earlier one had. */
struct stack_array {
    VECTOR(uint32_t) words;
    uint32_t *frame_at, *length_at, *depth; /* by stack; places in `words`, counted from 1 */
    struct u64_vector fresh;
};

static void add_stack(struct stack_array *array, const struct memory_profile *profile, uint32_t stack)
{
    if (array->length_at[stack])
        return;
    uint64_t shared = stack;
    for (array->fresh.count = 0; shared != EMPTY_PATH && !array->frame_at[shared];
         shared = paths_at(&profile->stacks, shared).outer)
        vector_push(&array->fresh, shared);
    if (shared != EMPTY_PATH)
        vector_push(&array->words, array->frame_at[shared] - (uint32_t)array->words.count - 1);
    while (array->fresh.count > 0) {
        uint64_t part = array->fresh.items[--array->fresh.count];
        struct path path = paths_at(&profile->stacks, part);
        vector_push(&array->words, (uint32_t)path.frame.location);
        array->frame_at[part] = (uint32_t)array->words.count;
        array->depth[part] = array->depth[path.outer] + 1;
    }
    vector_push(&array->words, array->depth[stack]);
    array->length_at[stack] = (uint32_t)array->words.count;
}

/* Replaces `indexes`, one for each stack, with where those in use start. */
static void put_stacks(struct buffer *out, const struct memory_profile *profile, uint32_t *indexes)
{
    size_t count = profile->stacks.count + 1;
    AUTO_FREE uint32_t *space = memory_zeroed(2 * count, sizeof *space);
    struct stack_array array = {.frame_at = space, .depth = space + count, .length_at = indexes};
    vector_each (record, &profile->records) {
        vector_each (site, &record->allocations)
            add_stack(&array, profile, site->stack);
        vector_each (site, &record->calls)
            add_stack(&array, profile, site->stack);
    }
    for (size_t i = 0; i < count; i++)
        indexes[i] = (uint32_t)array.words.count - indexes[i];
    for (size_t i = array.words.count; i-- > 0;)
        buffer_u32(out, array.words.items[i]);
    vector_free(&array.words);
    vector_free(&array.fresh);
}

static void put_record(struct buffer *out, const struct heap_record *record, uint32_t schema,
                       const uint32_t *stack_indexes)
{
    const uint64_t head[] = {record->function, sizeof record->function, 0, record->function};
    buffer_bytes(out, head, sizeof head);
    size_t start = out->count;
    buffer_u64(out, record->allocations.count);
    vector_each (site, &record->allocations) {
        buffer_u32(out, stack_indexes[site->stack]);
        for (uint32_t rest = schema; rest; rest &= rest - 1) {
            int field = __builtin_ctz(rest);
            uint64_t value = site->block->fields[field];
            buffer_bytes(out, &(uint64_t){block_fields[field].size == 4 ? MIN(value, UINT32_MAX) : value},
                         block_fields[field].size);
        }
    }
    buffer_u64(out, record->calls.count);
    vector_each (site, &record->calls) {
        buffer_u32(out, stack_indexes[site->stack]);
        buffer_u64(out, site->callees.count);
        buffer_bytes(out, site->callees.items, 8 * site->callees.count);
    }
    memcpy(out->items + start - 16, &(uint64_t){out->count - start}, 8);
}

static void put_records(struct buffer *out, const struct memory_profile *profile, const uint32_t *stack_indexes,
                        size_t offsets)
{
    struct placed {
        uint64_t bucket;
        const struct heap_record *record;
    };
    size_t bucket_count = 1;
    while (bucket_count <= profile->records.count * 4 / 3)
        bucket_count *= 2;
    AUTO_VECTOR VECTOR(struct placed) records = {0};
    vector_each (record, &profile->records)
        vector_push(&records, (struct placed){record->function % bucket_count, record});
    vector_sort_by(&records, bucket);
    AUTO_FREE uint64_t *buckets = memory_zeroed(bucket_count, sizeof *buckets);
    point_here(out, offsets, RECORDS_AT);
    vector_each (placed, &records) {
        if (!buckets[placed->bucket]) {
            buckets[placed->bucket] = out->count;
            buffer_u16(out, (uint16_t)(vector_count_up_to(&records, bucket, placed->bucket) -
                                       (size_t)(placed - records.items)));
        }
        put_record(out, placed->record, profile->schema, stack_indexes);
    }
    buffer_repeat(out, 0, -out->count % 8);
    point_here(out, offsets, BUCKETS_AT);
    buffer_u64(out, bucket_count);
    buffer_u64(out, records.count);
    buffer_bytes(out, buckets, 8 * bucket_count);
}

static uint64_t number_of(struct names *strings, const char *text)
{
    return names_add(strings, text, strlen(text));
}

static void put_data_names(struct buffer *out, const struct names *strings, const struct string_vector *cold)
{
    AUTO_VECTOR struct buffer text = {0}, blob = {0};
    for (size_t i = 0, count = strings->strings.count; i < count + cold->count; i++) {
        buffer_text(&text, i > 0 ? "\1" : "");
        buffer_text(&text, i < count ? strings->strings.items[i] : cold->items[i - count]);
    }
    if (text.count > 0) {
        buffer_uleb(&blob, text.count);
        buffer_uleb(&blob, 0); /* not compressed */
        buffer_bytes(&blob, text.items, text.count);
    }
    buffer_u64(out, strings->strings.count);
    buffer_u64(out, cold->count);
    buffer_u64(out, blob.count);
    buffer_bytes(out, blob.items, blob.count);
    buffer_repeat(out, 0, -blob.count % 8);
}

static void put_data(struct buffer *out, const struct memory_profile *profile)
{
    CLEANUP(names_free) struct names strings = {0};
    AUTO_VECTOR struct buffer records = {0};
    vector_each (record, &profile->data) {
        buffer_u64(&records, record->symbol ? number_of(&strings, record->symbol) : record->hash);
        buffer_byte(&records, !record->symbol);
        buffer_u64(&records, record->count);
        buffer_u64(&records, record->places.count);
        vector_each (place, &record->places) {
            buffer_u64(&records, number_of(&strings, place->file));
            buffer_u32(&records, place->line);
        }
    }
    vector_each (symbol, &profile->cold_symbols)
        number_of(&strings, *symbol);
    put_data_names(out, &strings, &profile->cold_symbols);
    buffer_u64(out, profile->cold_hashes.count);
    buffer_bytes(out, profile->cold_hashes.items, 8 * profile->cold_hashes.count);
    buffer_u64(out, profile->data.count);
    buffer_bytes(out, records.items, records.count);
}

void memprof_indexed_write(struct buffer *out, const struct memory_profile *profile)
{
    put_container_start(out);
    buffer_u64(out, VERSION);
    size_t offsets = out->count;
    put_zeros(out, OFFSET_COUNT);
    struct heap_summary summary = memory_profile_summarize(profile);
    buffer_u32(out, sizeof summary / 8);
    buffer_bytes(out, &summary, sizeof summary);
    buffer_u64(out, (uint64_t)__builtin_popcount(profile->schema));
    for (uint32_t rest = profile->schema; rest; rest &= rest - 1)
        buffer_u64(out, (uint64_t)__builtin_ctz(rest));
    vector_each (frame, &profile->frames)
        buffer_bytes(out, frame, offsetof(struct heap_frame, is_inlined) + 1);
    point_here(out, offsets, STACKS_AT);
    AUTO_FREE uint32_t *stack_indexes = memory_zeroed(profile->stacks.count + 1, sizeof *stack_indexes);
    put_stacks(out, profile, stack_indexes);
    put_records(out, profile, stack_indexes, offsets);
    if (profile->has_data) {
        point_here(out, offsets, DATA_AT);
        put_data(out, profile);
    }
    point_here(out, CONTAINER_OFFSETS, BINARY_IDS_AT);
    put_zeros(out, 1);
    point_here(out, CONTAINER_OFFSETS, VTABLES_AT);
    put_zeros(out, 1);
}
