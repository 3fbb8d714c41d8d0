/* The format is defined by its reader, llvm/lib/ProfileData/SampleProfReader.cpp.
 *
 * A file is a magic and a version, a table of {type, flags, offset, size} as u64s, and the sections. Numbers in
 * sections are ULEB128, and names are indexes into the name section. A compiler finds a function through the section of
 * offsets, and reads no others.
 */
#include "profile/format/llvm_binary.h"

#include "base/compression.h"
#include "base/guid.h"
#include "base/sort.h"
#include "profile/format/name_table.h"
#include "profile/model/summary.h"

#define EXTBINARY_MAGIC UINT64_C(0x5350524f46343204)
#define BINARY_MAGIC UINT64_C(0x5350524f463432ff)

/* Bit numbers. Those from 32 up mean something else for each section. */
enum {
    ANY_COMPRESSED = 0,
    SUMMARY_CONTEXTS = 33,
    SUMMARY_FLOW_SENSITIVE = 34,
    SUMMARY_PREINLINED = 36,
    SUMMARY_VTABLES = 37,
    NAMES_HASHED = 32,
    NAMES_FIXED_WIDTH = 33,
    NAMES_UNIQUE = 34,
    OFFSETS_BY_CONTEXT = 32,
    METADATA_CHECKSUMS = 32,
    METADATA_ATTRIBUTES = 33,
};
enum { VERSION = 103 };

/* In the order of the file. */
enum section_index { SUMMARY, NAMES, CONTEXTS, PROFILES, SYMBOL_LIST, OFFSETS, METADATA, SECTION_COUNT };

static const uint64_t section_types[SECTION_COUNT] = {1, 2, 6, 32, 3, 4, 5};
/* A reader takes the sections in the table's order, and needs the offsets before the profiles. */
static const enum section_index table_order[SECTION_COUNT] = {SUMMARY,  NAMES,       CONTEXTS, OFFSETS,
                                                              PROFILES, SYMBOL_LIST, METADATA};

/* A top-level profile, and where it was put. */
struct placed {
    const struct function_profile *function;
    size_t position; /* in the profile */
};

struct writer {
    const struct sample_profile *profile;
    bool with_vtables;
    struct name_table names;
    VECTOR(struct placed) by_context; /* empty unless there are contexts */
    uint64_t *indexes;                /* of each top-level profile's context or name */
    struct buffer sections[SECTION_COUNT];
    uint64_t flags[SECTION_COUNT];
};

static void put_summary(struct buffer *out, struct summary summary)
{
    const uint64_t totals[] = {summary.sum,          summary.largest,        summary.largest_head,
                               summary.record_count, summary.function_count, SUMMARY_CUTOFF_COUNT};
    for (size_t i = 0; i < COUNT_OF(totals); i++)
        buffer_uleb(out, totals[i]);
    for (size_t i = 0; i < SUMMARY_CUTOFF_COUNT; i++) {
        buffer_uleb(out, summary.entries[i].cutoff);
        buffer_uleb(out, summary.entries[i].smallest);
        buffer_uleb(out, summary.entries[i].how_many);
    }
}

static void set_flag(struct writer *writer, enum section_index section, unsigned bit, bool is_set)
{
    writer->flags[section] |= (uint64_t)is_set << bit;
}

static void put_names(struct writer *writer, bool as_hashes)
{
    struct buffer *out = &writer->sections[NAMES];
    set_flag(writer, NAMES, NAMES_HASHED, as_hashes);
    set_flag(writer, NAMES, NAMES_FIXED_WIDTH, as_hashes);
    buffer_uleb(out, writer->names.names.count);
    vector_each (name, &writer->names.names) {
        if (as_hashes)
            buffer_u64(out, guid_of(*name, strlen(*name)));
        else
            buffer_bytes(out, *name, strlen(*name) + 1);
        set_flag(writer, NAMES, NAMES_UNIQUE, !as_hashes && strstr(*name, ".__uniq."));
    }
}

static void put_location(struct buffer *out, uint64_t location)
{
    buffer_uleb(out, location_line(location));
    buffer_uleb(out, location_discriminator(location));
}

static void put_targets(struct buffer *out, const struct name_table *names, const struct body_record *record)
{
    buffer_uleb(out, record->targets.count);
    vector_each (target, &record->targets) {
        buffer_uleb(out, name_table_index(names, target->name));
        buffer_uleb(out, target->count);
    }
}

static void put_body(struct writer *writer, const struct function_profile *function, uint64_t index)
{
    struct buffer *out = &writer->sections[PROFILES];
    buffer_uleb(out, index);
    buffer_uleb(out, function->total);
    buffer_uleb(out, function->records.count);
    vector_each (record, &function->records) {
        put_location(out, record->location);
        buffer_uleb(out, record->count);
        put_targets(out, &writer->names, record);
    }
    buffer_uleb(out, function->inlinees.count);
    vector_each (inlinee, &function->inlinees) {
        put_location(out, inlinee->location);
        put_body(writer, inlinee->profile, name_table_index(&writer->names, inlinee->profile->name));
    }
    if (!writer->with_vtables)
        return;
    buffer_uleb(out, function->vtables.count);
    vector_each (types, &function->vtables) {
        put_location(out, types->location);
        put_targets(out, &writer->names, types);
    }
}

static int compare_contexts(const void *a, const void *b)
{
    return function_profile_compare_names(((const struct placed *)a)->function, ((const struct placed *)b)->function);
}

static void put_contexts(struct writer *writer)
{
    const struct sample_profile *profile = writer->profile;
    for (size_t i = 0; i < profile->functions.count; i++) {
        writer->indexes[i] = name_table_index(&writer->names, profile->functions.items[i]->name);
        if (profile->has_contexts)
            vector_push(&writer->by_context, (struct placed){profile->functions.items[i], i});
    }
    vector_sort(&writer->by_context, compare_contexts);
    struct buffer *out = &writer->sections[CONTEXTS];
    buffer_uleb(out, writer->by_context.count);
    vector_each (placed, &writer->by_context) {
        writer->indexes[placed->position] = (uint64_t)(placed - writer->by_context.items);
        buffer_uleb(out, placed->function->context.count);
        vector_each (frame, &placed->function->context) {
            buffer_uleb(out, name_table_index(&writer->names, frame->name));
            put_location(out, frame->location);
        }
    }
}

/* A compiler wants a context together with all that it calls, so offsets are then in the order of the contexts. */
static void put_profiles(struct writer *writer)
{
    const struct sample_profile *profile = writer->profile;
    struct buffer *profiles = &writer->sections[PROFILES], *out = &writer->sections[OFFSETS];
    AUTO_FREE uint64_t *offsets = memory_zeroed(profile->functions.count, sizeof *offsets);
    for (size_t i = 0; i < profile->functions.count; i++) {
        offsets[i] = profiles->count;
        buffer_uleb(profiles, profile->functions.items[i]->head);
        put_body(writer, profile->functions.items[i], writer->indexes[i]);
    }
    set_flag(writer, OFFSETS, OFFSETS_BY_CONTEXT, profile->has_contexts);
    buffer_uleb(out, profile->functions.count);
    for (size_t i = 0; i < profile->functions.count; i++) {
        size_t position = profile->has_contexts ? writer->by_context.items[i].position : i;
        buffer_uleb(out, writer->indexes[position]);
        buffer_uleb(out, offsets[position]);
    }
}

static void put_metadata(struct writer *writer, const struct function_profile *function, uint64_t index)
{
    struct buffer *out = &writer->sections[METADATA];
    buffer_uleb(out, index);
    if (writer->profile->has_probes)
        buffer_uleb(out, function->checksum);
    if (writer->flags[METADATA] >> METADATA_ATTRIBUTES & 1)
        buffer_uleb(out, function->attributes);
    if (!writer->profile->has_contexts)
        buffer_uleb(out, function->inlinees.count);
    vector_each (inlinee, &function->inlinees) {
        put_location(out, inlinee->location);
        put_metadata(writer, inlinee->profile, name_table_index(&writer->names, inlinee->profile->name));
    }
}

static void compress(struct writer *writer, enum section_index section)
{
    set_flag(writer, section, ANY_COMPRESSED, true);
    struct buffer *plain = &writer->sections[section];
    if (plain->count == 0)
        return;
    AUTO_VECTOR struct buffer packed = {0};
    size_t size = plain->count;
    zlib_deflate(&packed, buffer_contents(plain));
    plain->count = 0;
    buffer_uleb(plain, size);
    buffer_uleb(plain, packed.count);
    buffer_bytes(plain, packed.items, packed.count);
}

static void put_file(struct buffer *out, const struct writer *writer)
{
    buffer_uleb(out, EXTBINARY_MAGIC);
    buffer_uleb(out, VERSION);
    buffer_u64(out, SECTION_COUNT);
    uint64_t offsets[SECTION_COUNT] = {out->count + sizeof(uint64_t[SECTION_COUNT][4])};
    for (size_t i = 1; i < SECTION_COUNT; i++)
        offsets[i] = offsets[i - 1] + writer->sections[i - 1].count;
    for (size_t i = 0; i < SECTION_COUNT; i++) {
        enum section_index section = table_order[i];
        buffer_u64(out, section_types[section]);
        buffer_u64(out, writer->flags[section]);
        buffer_u64(out, offsets[section]);
        buffer_u64(out, writer->sections[section].count);
    }
    for (size_t i = 0; i < SECTION_COUNT; i++)
        buffer_bytes(out, writer->sections[i].items, writer->sections[i].count);
}

/* Fills the sections that both formats have. */
static struct writer start_writing(const struct sample_profile *profile, bool hashes_names, bool with_vtables)
{
    struct writer writer = {.profile = profile,
                            .with_vtables = with_vtables,
                            .names = name_table_build(profile, with_vtables),
                            .indexes = memory_zeroed(profile->functions.count, sizeof(uint64_t))};
    put_summary(&writer.sections[SUMMARY], summary_compute(profile));
    put_names(&writer, hashes_names);
    put_contexts(&writer);
    put_profiles(&writer);
    return writer;
}

static void free_writer(struct writer *writer)
{
    for (size_t i = 0; i < SECTION_COUNT; i++)
        vector_free(&writer->sections[i]);
    name_table_free(&writer->names);
    vector_free(&writer->by_context);
    free(writer->indexes);
}

void llvm_extbinary_write(struct buffer *out, const struct sample_profile *profile,
                          const struct llvm_settings *settings)
{
    CLEANUP(free_writer) struct writer writer =
        start_writing(profile, settings->hashes_names, settings->writes_vtables);
    set_flag(&writer, SUMMARY, SUMMARY_VTABLES, settings->writes_vtables);
    set_flag(&writer, SUMMARY, SUMMARY_CONTEXTS, profile->has_contexts);
    set_flag(&writer, SUMMARY, SUMMARY_FLOW_SENSITIVE, profile->is_flow_sensitive);
    set_flag(&writer, SUMMARY, SUMMARY_PREINLINED, profile->is_preinlined);
    set_flag(&writer, METADATA, METADATA_CHECKSUMS, profile->has_probes);
    set_flag(&writer, METADATA, METADATA_ATTRIBUTES, profile->has_contexts || profile->is_preinlined);
    for (size_t i = 0; writer.flags[METADATA] && i < profile->functions.count; i++)
        put_metadata(&writer, profile->functions.items[i], writer.indexes[i]);
    vector_each (symbol, &profile->symbols)
        buffer_bytes(&writer.sections[SYMBOL_LIST], *symbol, strlen(*symbol) + 1);
    for (enum section_index section = SUMMARY; settings->compresses && section < SECTION_COUNT; section++)
        compress(&writer, section);
    put_file(out, &writer);
}

void llvm_binary_write(struct buffer *out, const struct sample_profile *profile)
{
    static const enum section_index sections[] = {SUMMARY, NAMES, PROFILES};
    CLEANUP(free_writer) struct writer writer = start_writing(profile, false, false);
    buffer_uleb(out, BINARY_MAGIC);
    buffer_uleb(out, VERSION);
    for (size_t i = 0; i < COUNT_OF(sections); i++)
        buffer_bytes(out, writer.sections[sections[i]].items, writer.sections[sections[i]].count);
}
