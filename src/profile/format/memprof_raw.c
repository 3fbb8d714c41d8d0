/* See compiler-rt/lib/memprof/memprof_rawprofile.cpp. A file is one or more dumps. A dump starts with u64 magic,
 * version, size, and the offsets of three sections, each of which starts with a u64 count:
 *
 *     segment  u64 start, end, load bias, size of the build id; 32 bytes of build id
 *     block    u64 stack id; the fields, packed; from version 4 on, the histogram
 *     stack    u64 id, depth; the addresses
 */
#include "profile/format/memprof_raw.h"

#include <inttypes.h>

#include "profile/format/memprof_yaml.h"

#define MAGIC UINT64_C(0xff6d70726f667281)

struct stack_slot {
    uint64_t key;
    struct cursor addresses;
    size_t context; /* an index from 1, once a block has named it */
};

struct raw_reader {
    struct raw_heap *raw;
    struct arena *arena;
    struct table stacks; /* of the process at hand */
    struct bytes segments;
    uint32_t first_segment;
};

bool memprof_raw_recognizes(const struct input_file *file)
{
    return cursor_u64_at(cursor_over(file->bytes), 0) == MAGIC;
}

/* Dumps of one process have the same segments, and their stack ids agree. Others start afresh. */
static bool read_segments(struct raw_reader *reader, struct cursor section)
{
    struct cursor entries = cursor_take_array(&section, cursor_u64(&section), 32 + BUILD_ID_MAX_SIZE);
    struct bytes bytes = cursor_rest(entries);
    if (reader->segments.data && reader->segments.size == bytes.size &&
        memcmp(reader->segments.data, bytes.data, bytes.size) == 0)
        return true;
    reader->segments = bytes;
    reader->first_segment = (uint32_t)reader->raw->segments.count;
    table_free(&reader->stacks);
    while (cursor_left(&entries) > 0) {
        struct raw_segment segment = {cursor_u64_at(entries, 0), cursor_u64_at(entries, 8),
                                      .bias = cursor_u64_at(entries, 16)};
        segment.build_id =
            build_id_from(cursor_rest(cursor_slice(entries, 32, MIN(cursor_u64_at(entries, 24), BUILD_ID_MAX_SIZE))));
        vector_push(&reader->raw->segments, segment);
        cursor_skip(&entries, 32 + BUILD_ID_MAX_SIZE);
    }
    reader->raw->first_segment_count = reader->raw->first_segment_count ?: reader->raw->segments.count;
    return !section.failed;
}

static bool read_stacks(struct raw_reader *reader, struct cursor section)
{
    for (uint64_t left = cursor_u64(&section); left > 0 && !section.failed; left--) {
        struct stack_slot *stack = table_slot(&reader->stacks, struct stack_slot, cursor_u64(&section));
        struct cursor addresses = cursor_take_array(&section, cursor_u64(&section), 8);
        if (cursor_left(&addresses) > (size_t)8 * MAX_CONTEXT_DEPTH)
            return false;
        bool is_same = cursor_left(&addresses) == cursor_left(&stack->addresses) && stack->addresses.at &&
                       memcmp(addresses.at, stack->addresses.at, cursor_left(&addresses)) == 0;
        *stack = (struct stack_slot){stack->key, addresses, is_same ? stack->context : 0};
    }
    return !section.failed;
}

static struct memory_block read_block(struct raw_reader *reader, struct cursor *section, uint64_t version)
{
    struct memory_block block = {0};
    for (int field = 1; field < (version >= 4 ? BLOCK_FIELD_END : BLOCK_HISTOGRAM_SIZE); field++)
        block.fields[field] = block_fields[field].size == 4 ? cursor_u32(section) : cursor_u64(section);
    block.fields[BLOCK_HISTOGRAM] = 0; /* a pointer into a process that is gone */
    size_t size = version >= 5 ? 2 : 8;
    struct cursor buckets = cursor_take_array(section, block.fields[BLOCK_HISTOGRAM_SIZE], size);
    while (cursor_left(&buckets) > 0) {
        uint64_t bucket = cursor_uint(&buckets, size);
        arena_list_insert(reader->arena, &block.histogram, block.histogram.count,
                          version >= 5 ? (bucket & 0xfff) << (bucket >> 12) : bucket);
    }
    return block;
}

static void combine(struct memory_block *sum, struct memory_block later)
{
    uint64_t *ours = sum->fields;
    const uint64_t *theirs = later.fields;
    ours[BLOCK_OVERLAPS] += theirs[BLOCK_ALLOC_TIME] < ours[BLOCK_DEALLOC_TIME];
    ours[BLOCK_SAME_ALLOC_CPU] += theirs[BLOCK_ALLOC_CPU] == ours[BLOCK_ALLOC_CPU];
    ours[BLOCK_SAME_DEALLOC_CPU] += theirs[BLOCK_DEALLOC_CPU] == ours[BLOCK_DEALLOC_CPU];
    for (int i = 1; i < BLOCK_FIELD_END; i++) {
        const uint64_t results[] = {[KEEP] = ours[i],
                                    [ADD] = ours[i] + theirs[i],
                                    [LEAST] = MIN(ours[i], theirs[i]),
                                    [MOST] = MAX(ours[i], theirs[i]),
                                    [LATEST] = theirs[i]};
        ours[i] = results[block_fields[i].combining];
    }
    typeof(later.histogram) shorter = later.histogram;
    if (later.histogram.count > sum->histogram.count) {
        shorter = sum->histogram;
        sum->histogram = later.histogram;
    }
    for (size_t i = 0; i < shorter.count; i++)
        sum->histogram.items[i] += shorter.items[i];
    ours[BLOCK_HISTOGRAM_SIZE] = sum->histogram.count;
}

static bool read_blocks(struct raw_reader *reader, struct cursor section, uint64_t version)
{
    struct raw_heap *raw = reader->raw;
    for (uint64_t left = cursor_u64(&section); left > 0 && !section.failed; left--) {
        struct stack_slot *stack = table_find(&reader->stacks, struct stack_slot, cursor_u64(&section));
        struct memory_block block = read_block(reader, &section, version);
        if (!stack)
            return false;
        if (stack->context > 0) {
            combine(raw->contexts.items[stack->context - 1].block, block);
            continue;
        }
        vector_push(&raw->contexts, (struct raw_context){stack->addresses, reader->first_segment,
                                                         (uint32_t)raw->segments.count - reader->first_segment,
                                                         arena_copy(reader->arena, &block, sizeof block)});
        stack->context = raw->contexts.count;
    }
    return !section.failed;
}

static struct error *read_dumps(struct raw_reader *reader, const struct input_file *file)
{
    enum { HEADER_SIZE = 48 };
    for (struct cursor rest = cursor_over(file->bytes); cursor_left(&rest) > 0;) {
        size_t offset = file->bytes.size - cursor_left(&rest);
        uint64_t version = reader->raw->version = cursor_u64_at(rest, 8);
        if (cursor_u64_at(rest, 0) == MAGIC && cursor_left(&rest) >= HEADER_SIZE && (version < 3 || version > 5))
            return error_hint(
                error_new(file->path, "is a raw heap profile of version %" PRIu64 ", and pgen reads 3 to 5", version),
                "convert it with the llvm-profdata of the compiler that built the program");
        struct cursor dump = cursor_take(&rest, cursor_u64_at(rest, 16));
        if (cursor_left(&dump) < HEADER_SIZE || cursor_u64_at(dump, 0) != MAGIC ||
            !read_segments(reader, cursor_ahead(dump, cursor_u64_at(dump, 24))) ||
            !read_stacks(reader, cursor_ahead(dump, cursor_u64_at(dump, 40))) ||
            !read_blocks(reader, cursor_ahead(dump, cursor_u64_at(dump, 32)), version))
            return error_hint(error_new(file->path, "is damaged or cut short, in the dump at offset %zu", offset),
                              "run the program again, and let it exit");
    }
    return NULL;
}

struct error *memprof_raw_read(struct raw_heap *raw, const struct input_file *file, struct arena *arena)
{
    *raw = (struct raw_heap){0};
    struct raw_reader reader = {.raw = raw, .arena = arena};
    struct error *error = read_dumps(&reader, file);
    table_free(&reader.stacks);
    return error;
}

void memprof_raw_free(struct raw_heap *raw)
{
    vector_free(&raw->segments);
    vector_free(&raw->contexts);
}

static void show_frame(struct buffer *out, const struct memory_profile *profile, uint64_t stack)
{
    struct heap_frame frame = memory_profile_innermost(profile, stack);
    buffer_text(out, "      -\n        Function: ");
    buffer_decimal(out, frame.function);
    buffer_text(out, "\n        SymbolName: ");
    memprof_yaml_put_string(out, memory_profile_function_name(profile, frame.function));
    buffer_text(out, "\n        LineOffset: ");
    buffer_decimal(out, frame.line_offset);
    buffer_text(out, "\n        Column: ");
    buffer_decimal(out, frame.column);
    buffer_text(out, frame.is_inlined ? "\n        Inline: 1\n" : "\n        Inline: 0\n");
}

static void show_record(struct buffer *out, const struct memory_profile *profile, const struct heap_record *record)
{
    buffer_printf(out, "  -\n    FunctionGUID: %" PRIu64 "\n%s", record->function,
                  record->allocations.count ? "    AllocSites:\n" : "");
    vector_each (site, &record->allocations) {
        buffer_text(out, "    -\n      Callstack:\n");
        stack_each (part, profile, site->stack)
            show_frame(out, profile, part);
        buffer_text(out, "      MemInfoBlock:");
        for (int field = 1; field < BLOCK_FIELD_END; field++)
            buffer_printf(out, "\n        %s: %" PRIu64, block_fields[field].name, site->block->fields[field]);
        buffer_text(out, site->block->histogram.count ? "\n        AccessHistogramValues:" : "");
        vector_each (bucket, &site->block->histogram) {
            buffer_byte(out, ' ');
            buffer_decimal(out, *bucket);
        }
        buffer_byte(out, '\n');
    }
    buffer_text(out, record->calls.count ? "    CallSites:\n" : "");
    vector_each (site, &record->calls) {
        stack_each (part, profile, site->stack) {
            buffer_text(out, "    -\n");
            show_frame(out, profile, part);
        }
    }
}

void memprof_raw_show(struct buffer *out, const struct raw_heap *raw, const struct memory_profile *profile, size_t kept)
{
    size_t sites = 0, functions = 0;
    vector_each (record, &profile->records) {
        sites += record->allocations.count;
        functions += record->allocations.count > 0;
    }
    memprof_yaml_put_summary(out, profile);
    buffer_printf(out,
                  "MemprofProfile:\n  Summary:\n    Version: %" PRIu64 "\n    NumSegments: %zu\n    NumMibInfo: %zu\n"
                  "    NumAllocFunctions: %zu\n    NumStackOffsets: %zu\n  Segments:\n",
                  raw->version, raw->first_segment_count, sites, functions, kept);
    for (size_t i = 0; i < raw->first_segment_count; i++) {
        const struct raw_segment *segment = &raw->segments.items[i];
        buffer_printf(
            out, "  -\n    BuildId: %s\n    Start: 0x%" PRIX64 "\n    End: 0x%" PRIX64 "\n    Offset: 0x%" PRIX64 "\n",
            segment->build_id.size ? build_id_hex(&segment->build_id).text : "<None>", segment->start, segment->end,
            segment->bias);
    }
    buffer_text(out, "  Records:\n");
    vector_each (record, &profile->records)
        show_record(out, profile, record);
}
