/* memprof_indexed_write.c describes the format. Version 3 has no data, no summary and no callees. */
#include "profile/format/memprof_indexed.h"

#include <inttypes.h>

#include "base/compression.h"

enum { COUNTERS_OFFSET = 0x20, MEMPROF_OFFSET = 0x28, FRAME_SIZE = 17 };

struct stack_slot {
    uint32_t key, stack;
};

struct indexed_reader {
    struct memory_profile *profile;
    uint64_t version;
    struct cursor frames, stacks;
    VECTOR(int) schema;
    struct table known_stacks;
    struct u64_vector indexes;
};

bool memprof_indexed_recognizes(const struct input_file *file)
{
    return cursor_u64_at(cursor_over(file->bytes), 0) == INDEXED_MAGIC;
}

bool memprof_indexed_has_counters(const struct input_file *file)
{
    struct cursor whole = cursor_over(file->bytes);
    return cursor_u64_at(cursor_ahead(whole, cursor_u64_at(whole, COUNTERS_OFFSET)), 8) > 0;
}

/* Reads the index of a stack from `record`, and fails that if the stack is damaged. */
static uint32_t read_stack(struct indexed_reader *reader, struct cursor *record)
{
    struct stack_slot *slot = table_slot(&reader->known_stacks, struct stack_slot, cursor_u32(record));
    if (slot->stack != EMPTY_PATH)
        return slot->stack;
    struct cursor words = cursor_ahead(reader->stacks, 4 * (uint64_t)slot->key);
    uint32_t depth = cursor_u32(&words);
    for (reader->indexes.count = 0; reader->indexes.count < MIN(depth, MAX_CONTEXT_DEPTH);) {
        uint32_t word = cursor_u32(&words);
        if (word >> 31)
            word = cursor_skip(&words, 4 * (uint64_t)~word) ? cursor_u32(&words) : 0;
        vector_push(&reader->indexes, word);
    }
    bool is_damaged = words.failed || depth > MAX_CONTEXT_DEPTH;
    for (size_t i = reader->indexes.count; i-- > 0 && !is_damaged;) {
        struct cursor bytes = cursor_slice(reader->frames, reader->indexes.items[i] * FRAME_SIZE, FRAME_SIZE);
        struct heap_frame frame = {cursor_u64_at(bytes, 0), cursor_u32_at(bytes, 8), cursor_u32_at(bytes, 12),
                                   cursor_u32_at(bytes, 13) >> 24 != 0};
        slot->stack = memory_profile_push(reader->profile, slot->stack, frame);
        is_damaged = bytes.failed;
    }
    if (is_damaged)
        cursor_fail(record);
    return slot->stack;
}

static bool read_record(struct indexed_reader *reader, uint64_t function, struct cursor record)
{
    struct memory_profile *profile = reader->profile;
    memory_profile_record(profile, function);
    for (uint64_t left = cursor_u64(&record); left > 0 && !record.failed; left--) {
        uint32_t stack = read_stack(reader, &record);
        struct memory_block *block = arena_new(&profile->arena, struct memory_block);
        vector_each (field, &reader->schema)
            block->fields[*field] = cursor_uint(&record, block_fields[*field].size);
        memory_profile_add_allocation(profile, function, (struct allocation_site){stack, block});
    }
    for (uint64_t left = cursor_u64(&record); left > 0 && !record.failed; left--) {
        struct call_site *site = memory_profile_call(profile, function, read_stack(reader, &record));
        struct cursor callees = cursor_take_array(&record, reader->version >= 4 ? cursor_u64(&record) : 0, 8);
        while (cursor_left(&callees) > 0)
            call_site_add_callee(profile, site, cursor_u64(&callees));
    }
    return !record.failed;
}

static bool read_records(struct indexed_reader *reader, struct cursor records, uint64_t count)
{
    for (uint16_t in_bucket = 0; count > 0; count--, in_bucket--) {
        in_bucket = in_bucket ?: cursor_u16(&records);
        cursor_skip(&records, 16);
        uint64_t size = cursor_u64(&records), function = cursor_u64(&records);
        if (!read_record(reader, function, cursor_take(&records, size)))
            return false;
    }
    return true;
}

static bool read_names(struct memory_profile *profile, struct string_vector *names, struct cursor blob)
{
    enum { BEST_RATIO = 1032 };
    uint64_t size = cursor_left(&blob) ? cursor_uleb(&blob) : 0, packed_size = size ? cursor_uleb(&blob) : 0;
    struct cursor text = cursor_take(&blob, packed_size ?: size);
    if (blob.failed || size / BEST_RATIO > cursor_left(&text))
        return false;
    AUTO_FREE uint8_t *plain = memory_zeroed(packed_size ? size : 0, 1);
    if (packed_size && !zlib_inflate(cursor_rest(text), plain, size))
        return false;
    for (text = packed_size ? cursor_over((struct bytes){plain, size}) : text; cursor_left(&text) > 0;) {
        const uint8_t *end = memchr(text.at, 1, cursor_left(&text));
        struct cursor name = cursor_take(&text, end ? (size_t)(end - text.at) : cursor_left(&text));
        cursor_skip(&text, end != NULL);
        vector_push(names, memory_profile_string(profile, (const char *)name.at, cursor_left(&name)));
    }
    return true;
}

static const char *name_at(const struct string_vector *names, uint64_t index, struct cursor *data)
{
    if (index >= names->count)
        cursor_fail(data);
    return index < names->count ? names->items[index] : "";
}

static bool read_data(struct memory_profile *profile, struct cursor data)
{
    profile->has_data = true;
    uint64_t string_count = cursor_u64(&data), cold_count = cursor_u64(&data), size = cursor_u64(&data);
    AUTO_VECTOR struct string_vector names = {0};
    if (!read_names(profile, &names, cursor_take(&data, size)))
        return false;
    cursor_skip(&data, -size % 8);
    for (uint64_t i = 0; i < cold_count && !data.failed; i++)
        vector_push(&profile->cold_symbols, name_at(&names, string_count + i, &data));
    for (struct cursor hashes = cursor_take_array(&data, cursor_u64(&data), 8); cursor_left(&hashes) > 0;)
        vector_push(&profile->cold_hashes, cursor_u64(&hashes));
    for (uint64_t left = cursor_u64(&data); left > 0 && !data.failed; left--) {
        uint64_t id = cursor_u64(&data);
        bool is_literal = cursor_u8(&data);
        struct data_record *record = memory_profile_data(profile, is_literal ? NULL : name_at(&names, id, &data), id);
        record->count += cursor_u64(&data);
        for (uint64_t places = cursor_u64(&data); places > 0 && !data.failed; places--) {
            const char *file = name_at(&names, cursor_u64(&data), &data);
            data_record_add_place(profile, record, file, cursor_u32(&data));
        }
    }
    return !data.failed;
}

static bool read_section(struct indexed_reader *reader, struct cursor whole, struct cursor header)
{
    reader->stacks = cursor_ahead(whole, cursor_u64(&header));
    struct cursor records = cursor_ahead(whole, cursor_u64(&header)),
                  buckets = cursor_ahead(whole, cursor_u64(&header));
    uint64_t data = reader->version >= 4 ? cursor_u64(&header) : 0;
    cursor_take_array(&header, reader->version >= 4 ? cursor_u32(&header) : 0, 8);
    for (uint64_t left = cursor_u64(&header); left > 0; left--) {
        uint64_t field = cursor_u64(&header);
        if (field == 0 || field >= BLOCK_FIELD_END || reader->schema.count >= BLOCK_FIELD_END)
            return false;
        vector_push(&reader->schema, (int)field);
        reader->profile->schema |= 1U << field;
    }
    reader->frames = header;
    cursor_skip(&buckets, 8);
    uint64_t count = cursor_u64(&buckets);
    return !header.failed && !buckets.failed && read_records(reader, records, count) &&
           (data == 0 || read_data(reader->profile, cursor_ahead(whole, data)));
}

struct error *memprof_indexed_read(struct memory_profile *profile, const struct input_file *file)
{
    struct cursor whole = cursor_over(file->bytes), header = cursor_ahead(whole, cursor_u64_at(whole, MEMPROF_OFFSET));
    if (!(cursor_u64_at(whole, 8) & INDEXED_HAS_MEMPROF))
        return error_hint(error_new(file->path, "is an instrumented profile with no MemProf data"),
                          "llvm-profdata reads those");
    struct indexed_reader reader = {.profile = profile, .version = cursor_u64(&header)};
    if (!header.failed && (reader.version < 3 || reader.version > 4))
        return error_hint(error_new(file->path, "is a MemProf profile of version %" PRIu64 ", and pgen reads 3 and 4",
                                    reader.version),
                          "give pgen the raw profile, or what `llvm-profdata show --memory` prints");
    bool is_sound = read_section(&reader, whole, header);
    vector_free(&reader.schema);
    vector_free(&reader.indexes);
    table_free(&reader.known_stacks);
    return is_sound ? NULL
                    : error_hint(error_new(file->path, "is damaged or cut short"), "copy it again, or write it again");
}
