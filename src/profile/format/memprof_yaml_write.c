#include "profile/format/memprof_yaml.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/text.h"

struct yaml_writer {
    struct buffer *out;
    const struct memory_profile *profile;
    bool uses_names;
};

void memprof_yaml_put_string(struct buffer *out, const char *text)
{
    static const char *const keywords[] = {"null", "true", "false", ".inf", ".nan"};
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-^";
    size_t length = strlen(text);
    bool is_plain =
        length > 0 && strspn(text, plain) == length && *text != '-' && !isdigit((unsigned char)text[*text == '.']);
    for (size_t i = 0; i < COUNT_OF(keywords); i++)
        is_plain &= strcasecmp(text, keywords[i]) != 0;
    if (is_plain) {
        buffer_text(out, text);
        return;
    }
    AUTO_VECTOR struct buffer printable = {0};
    text_put_printable(&printable, text);
    if (printable.count == length && !strchr(text, '\''))
        buffer_printf(out, "'%s'", text);
    else
        text_put_json(out, text);
}

void memprof_yaml_put_summary(struct buffer *out, const struct memory_profile *profile)
{
    struct heap_summary summary = memory_profile_summarize(profile);
    buffer_printf(out,
                  "---\n# MemProfSummary:\n#   Total contexts: %" PRIu64 "\n#   Total cold contexts: %" PRIu64
                  "\n#   Total hot contexts: %" PRIu64 "\n#   Maximum cold context total size: %" PRIu64
                  "\n#   Maximum warm context total size: %" PRIu64 "\n#   Maximum hot context total size: %" PRIu64
                  "\n",
                  summary.contexts, summary.cold_contexts, summary.hot_contexts, summary.largest_cold,
                  summary.largest_warm, summary.largest_hot);
    if (profile->has_data)
        buffer_printf(out,
                      "#   Num hot symbols and string literals: %zu\n#   Num known cold symbols: %zu\n"
                      "#   Num known cold string literals: %zu\n",
                      profile->data.count, profile->cold_symbols.count, profile->cold_hashes.count);
}

/* `lead` is the indent, with the dash if this is the first key of a list item. Values line up. */
static void put_key(struct buffer *out, const char *lead, const char *key)
{
    enum { VALUE_COLUMN = 16 };
    buffer_text(out, lead);
    buffer_text(out, key);
    buffer_byte(out, ':');
    buffer_repeat(out, ' ', strlen(key) < VALUE_COLUMN ? VALUE_COLUMN - strlen(key) : 1);
}

static void put_number(struct buffer *out, const char *lead, const char *key, uint64_t value)
{
    put_key(out, lead, key);
    buffer_decimal(out, value);
    buffer_byte(out, '\n');
}

static void put_function(const struct yaml_writer *writer, uint64_t guid)
{
    const char *name = writer->uses_names ? memory_profile_function_name(writer->profile, guid) : NULL;
    if (name) {
        memprof_yaml_put_string(writer->out, name);
        return;
    }
    buffer_text(writer->out, "0x");
    buffer_hex(writer->out, guid);
}

static void put_stack(const struct yaml_writer *writer, const char *key, uint32_t stack)
{
    struct buffer *out = writer->out;
    buffer_printf(out, "      - %s:%s\n", key, stack == EMPTY_PATH ? " []" : "");
    stack_each (part, writer->profile, stack) {
        struct heap_frame frame = memory_profile_innermost(writer->profile, part);
        buffer_text(out, "          - { Function: ");
        put_function(writer, frame.function);
        buffer_text(out, ", LineOffset: ");
        buffer_decimal(out, frame.line_offset);
        buffer_text(out, ", Column: ");
        buffer_decimal(out, frame.column);
        buffer_text(out, frame.is_inlined ? ", IsInlineFrame: true }\n" : ", IsInlineFrame: false }\n");
    }
}

static void put_record(const struct yaml_writer *writer, const struct heap_record *record)
{
    struct buffer *out = writer->out;
    put_key(out, "  - ", "GUID");
    put_function(writer, record->function);
    buffer_text(out, record->allocations.count ? "\n    AllocSites:\n" : "\n");
    vector_each (site, &record->allocations) {
        put_stack(writer, "Callstack", site->stack);
        buffer_text(out, "        MemInfoBlock:\n");
        for (int field = 1; field < BLOCK_FIELD_END; field++)
            if (writer->profile->schema >> field & 1)
                put_number(out, "          ", block_fields[field].name, site->block->fields[field]);
    }
    buffer_text(out, record->calls.count ? "    CallSites:\n" : "");
    vector_each (site, &record->calls) {
        put_stack(writer, "Frames", site->stack);
        vector_each (callee, &site->callees) {
            buffer_text(out, callee == site->callees.items ? "        CalleeGuids:     [ " : ", ");
            put_function(writer, *callee);
        }
        buffer_text(out, site->callees.count ? " ]\n" : "");
    }
}

static void put_data(struct buffer *out, const struct memory_profile *profile)
{
    buffer_text(out, profile->data.count ? "DataAccessProfiles:\n  SampledRecords:\n" : "DataAccessProfiles:\n");
    vector_each (record, &profile->data) {
        put_key(out, "    - ", record->symbol ? "Symbol" : "Hash");
        if (record->symbol)
            memprof_yaml_put_string(out, record->symbol);
        else
            buffer_decimal(out, record->hash);
        put_number(out, "\n      ", "AccessCount", record->count);
        buffer_text(out, record->places.count ? "      Locations:\n" : "");
        vector_each (place, &record->places) {
            put_key(out, "        - ", "FileName");
            memprof_yaml_put_string(out, place->file);
            put_number(out, "\n          ", "Line", place->line);
        }
    }
    vector_each (symbol, &profile->cold_symbols) {
        buffer_text(out, symbol == profile->cold_symbols.items ? "  KnownColdSymbols:\n    - " : "    - ");
        memprof_yaml_put_string(out, *symbol);
        buffer_byte(out, '\n');
    }
    enum { WRAP_COLUMN = 70 };
    size_t line_start = out->count;
    vector_each (hash, &profile->cold_hashes) {
        buffer_text(out, hash == profile->cold_hashes.items ? "  KnownColdStrHashes: [ " : ", ");
        if (out->count - line_start > WRAP_COLUMN) {
            line_start = out->count + 1;
            buffer_printf(out, "\n%24s", "");
        }
        buffer_decimal(out, *hash);
    }
    buffer_text(out, profile->cold_hashes.count ? " ]\n" : "");
}

void memprof_yaml_write(struct buffer *out, const struct memory_profile *profile, bool uses_names)
{
    memprof_yaml_put_summary(out, profile);
    buffer_text(out, profile->records.count ? "---\nHeapProfileRecords:\n" : "---\n");
    vector_each (record, &profile->records)
        put_record(&(struct yaml_writer){out, profile, uses_names}, record);
    if (profile->data.count + profile->cold_symbols.count + profile->cold_hashes.count > 0)
        put_data(out, profile);
    else if (profile->records.count == 0)
        buffer_text(out, "{}\n");
    buffer_text(out, "...\n");
}
