/* The format is defined by its reader, llvm/lib/ProfileData/SampleProfReader.cpp.
 *
 * A file is a magic and a version, a table of {type, flags, offset, size} as u64s, and the sections. Numbers in
 * sections are ULEB128, and names are indexes into the name section. A compiler finds a function through the section of
 * offsets, and reads no others.
 */
#include "profile/format/llvm_binary.h"

#include "profile/format/name_table.h"
#include "profile/model/summary.h"

#define EXTBINARY_MAGIC UINT64_C(0x5350524f46343204)
#define FLAG_FLOW_SENSITIVE (UINT64_C(1) << 34) /* on the summary */
#define FLAG_UNIQUE_NAMES (UINT64_C(1) << 34)   /* on the names */
enum { VERSION = 103 };

/* In the order of the file. */
enum section_index { SUMMARY, NAMES, CONTEXTS, PROFILES, SYMBOL_LIST, OFFSETS, METADATA, SECTION_COUNT };

static const uint64_t section_types[SECTION_COUNT] = {1, 2, 6, 32, 3, 4, 5};
/* A reader takes the sections in the table's order, and needs the offsets before the profiles. */
static const enum section_index table_order[SECTION_COUNT] = {SUMMARY,  NAMES,       CONTEXTS, OFFSETS,
                                                              PROFILES, SYMBOL_LIST, METADATA};

struct writer {
    const struct sample_profile *profile;
    struct name_table names;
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

static void put_names(struct writer *writer)
{
    struct buffer *out = &writer->sections[NAMES];
    buffer_uleb(out, writer->names.names.count);
    vector_each (name, &writer->names.names) {
        buffer_bytes(out, *name, strlen(*name) + 1);
        if (strstr(*name, ".__uniq."))
            writer->flags[NAMES] |= FLAG_UNIQUE_NAMES;
    }
}

static void put_location(struct buffer *out, uint64_t location)
{
    buffer_uleb(out, location_line(location));
    buffer_uleb(out, location_discriminator(location));
}

static void put_body(struct buffer *out, const struct name_table *names, const struct function_profile *function)
{
    buffer_uleb(out, name_table_index(names, function->name));
    buffer_uleb(out, function->total);
    buffer_uleb(out, function->records.count);
    vector_each (record, &function->records) {
        put_location(out, record->location);
        buffer_uleb(out, record->count);
        buffer_uleb(out, record->targets.count);
        vector_each (target, &record->targets) {
            buffer_uleb(out, name_table_index(names, target->name));
            buffer_uleb(out, target->count);
        }
    }
    buffer_uleb(out, function->inlinees.count);
    vector_each (inlinee, &function->inlinees) {
        put_location(out, inlinee->location);
        put_body(out, names, inlinee->profile);
    }
}

static void put_profiles(struct writer *writer)
{
    struct buffer *profiles = &writer->sections[PROFILES], *offsets = &writer->sections[OFFSETS];
    buffer_uleb(offsets, writer->profile->functions.count);
    vector_each (function, &writer->profile->functions) {
        buffer_uleb(offsets, name_table_index(&writer->names, (*function)->name));
        buffer_uleb(offsets, profiles->count);
        buffer_uleb(profiles, (*function)->head);
        put_body(profiles, &writer->names, *function);
    }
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

void llvm_extbinary_write(struct buffer *out, const struct sample_profile *profile)
{
    struct writer writer = {.profile = profile, .names = name_table_build(profile)};
    put_summary(&writer.sections[SUMMARY], summary_compute(profile));
    writer.flags[SUMMARY] = profile->is_flow_sensitive ? FLAG_FLOW_SENSITIVE : 0;
    put_names(&writer);
    buffer_uleb(&writer.sections[CONTEXTS], 0);
    put_profiles(&writer);
    put_file(out, &writer);
    for (size_t i = 0; i < SECTION_COUNT; i++)
        vector_free(&writer.sections[i]);
    name_table_free(&writer.names);
}
