/* libyaml's events are taken as they come, by a function for each level of the format. Nothing nests deeper. */
#include "profile/format/memprof_yaml.h"

#include <yaml.h>

#include "base/scanner.h"

struct yaml_reader {
    yaml_parser_t parser;
    yaml_event_t event; /* the next to be taken */
    struct memory_profile *profile;
    char *problem; /* the first; then every event reads as none */
    size_t problem_line;
    bool is_empty;      /* the collection just opened */
    struct buffer text; /* of the last scalar taken */
    VECTOR(struct heap_frame) frames;
};

bool memprof_yaml_recognizes(const struct input_file *file)
{
    struct cursor text = scanner_open(file->bytes), line;
    do
        line = scanner_next_line(&text);
    while (scanner_accept(&line, "#") || (scanner_accept(&line, "---") && scanner_is_done(&line)));
    bool is_braced = scanner_accept(&line, "{");
    return (is_braced && scanner_accept(&line, "}")) || scanner_accept(&line, "HeapProfileRecords") ||
           scanner_accept(&line, "DataAccessProfiles");
}

static void complain(struct yaml_reader *reader, const char *problem, const char *detail)
{
    if (reader->problem)
        return;
    reader->problem = memory_printf("%s%.80s", problem, detail);
    reader->problem_line++; /* libyaml counts from 0 */
    yaml_event_delete(&reader->event);
}

static void advance(struct yaml_reader *reader)
{
    if (reader->problem)
        return;
    reader->problem_line = reader->event.start_mark.line;
    yaml_event_delete(&reader->event);
    if (!yaml_parser_parse(&reader->parser, &reader->event)) {
        reader->problem_line = reader->parser.problem_mark.line;
        complain(reader, "", reader->parser.problem ?: "not YAML");
    }
}

static bool take(struct yaml_reader *reader, yaml_event_type_t type)
{
    if (reader->event.type != type)
        return false;
    advance(reader);
    return true;
}

static const char *take_text(struct yaml_reader *reader)
{
    reader->text.count = 0;
    if (reader->event.type == YAML_SCALAR_EVENT)
        buffer_bytes(&reader->text, reader->event.data.scalar.value, reader->event.data.scalar.length);
    if (!take(reader, YAML_SCALAR_EVENT))
        complain(reader, "expected a plain value", "");
    return buffer_string(&reader->text);
}

/* An empty value stands for an empty list or mapping. */
static void open_collection(struct yaml_reader *reader, yaml_event_type_t type)
{
    reader->is_empty = !take(reader, type);
    if (reader->is_empty && *take_text(reader))
        complain(reader, type == YAML_SEQUENCE_START_EVENT ? "expected a list, not " : "expected keys, not ",
                 reader->text.items);
}

static bool has_more(struct yaml_reader *reader, yaml_event_type_t end)
{
    bool was_empty = reader->is_empty;
    reader->is_empty = false;
    return !was_empty && !reader->problem && !take(reader, end);
}

#define each_item(reader) \
    for (open_collection(reader, YAML_SEQUENCE_START_EVENT); has_more(reader, YAML_SEQUENCE_END_EVENT);)
#define each_key(reader) \
    for (open_collection(reader, YAML_MAPPING_START_EVENT); \
         has_more(reader, YAML_MAPPING_END_EVENT) && take_text(reader);)

static bool key_is(const struct yaml_reader *reader, const char *key)
{
    return strcmp(reader->text.items, key) == 0;
}

static void unknown_key(struct yaml_reader *reader)
{
    complain(reader, "unknown key ", reader->text.items);
}

static uint64_t parse_number(struct yaml_reader *reader, const char *text, uint64_t most)
{
    struct cursor digits = cursor_over((struct bytes){(const uint8_t *)text, strlen(text)});
    uint64_t number = scanner_number(&digits, text[0] == '0' && text[1] == 'x' ? 16 : 10);
    if (!scanner_is_done(&digits) || number > most)
        complain(reader, "expected a number in range, not ", text);
    return number;
}

static uint64_t take_number(struct yaml_reader *reader, uint64_t most)
{
    return parse_number(reader, take_text(reader), most);
}

/* A decimal number could be a GUID or a name. */
static uint64_t take_function(struct yaml_reader *reader)
{
    const char *text = take_text(reader);
    if (text[0] == '0' && text[1] == 'x')
        return parse_number(reader, text, UINT64_MAX);
    if (!text[strspn(text, "0123456789")])
        complain(reader, "a function is a name or a GUID that starts with 0x, not ", text);
    return memory_profile_name_function(reader->profile, text, strlen(text));
}

static uint32_t take_stack(struct yaml_reader *reader)
{
    reader->frames.count = 0;
    each_item (reader) {
        struct heap_frame frame = {0};
        each_key (reader) {
            if (key_is(reader, "Function"))
                frame.function = take_function(reader);
            else if (key_is(reader, "LineOffset"))
                frame.line_offset = (uint32_t)take_number(reader, UINT32_MAX);
            else if (key_is(reader, "Column"))
                frame.column = (uint32_t)take_number(reader, UINT32_MAX);
            else if (key_is(reader, "IsInlineFrame"))
                frame.is_inlined =
                    strcasecmp(take_text(reader), "true") == 0 ||
                    (strcasecmp(reader->text.items, "false") != 0 && parse_number(reader, reader->text.items, 1));
            else
                unknown_key(reader);
        }
        vector_push(&reader->frames, frame);
    }
    if (reader->frames.count > MAX_CONTEXT_DEPTH)
        complain(reader, "a stack has more frames than pgen's limit", "");
    uint32_t stack = EMPTY_PATH;
    for (size_t i = reader->frames.count; i-- > 0;)
        stack = memory_profile_push(reader->profile, stack, reader->frames.items[i]);
    return stack;
}

static void take_block(struct yaml_reader *reader, struct memory_block *block)
{
    each_key (reader) {
        int field = BLOCK_FIELD_END - 1;
        while (field > 0 && !key_is(reader, block_fields[field].name))
            field--;
        if (field == 0)
            unknown_key(reader);
        reader->profile->schema |= field > 0 ? 1U << field : 0;
        block->fields[field] = take_number(reader, block_fields[field].size == 4 ? UINT32_MAX : UINT64_MAX);
    }
}

static struct allocation_site take_allocation(struct yaml_reader *reader)
{
    struct memory_block *block = arena_new(&reader->profile->arena, struct memory_block);
    struct allocation_site site = {.block = block};
    each_key (reader) {
        if (key_is(reader, "Callstack"))
            site.stack = take_stack(reader);
        else if (key_is(reader, "MemInfoBlock"))
            take_block(reader, block);
        else
            unknown_key(reader);
    }
    return site;
}

static struct call_site take_call(struct yaml_reader *reader)
{
    struct call_site site = {0};
    each_key (reader) {
        if (key_is(reader, "Frames"))
            site.stack = take_stack(reader);
        else if (!key_is(reader, "CalleeGuids"))
            unknown_key(reader);
        else
            each_item (reader)
                call_site_add_callee(reader->profile, &site, take_function(reader));
    }
    return site;
}

/* Keys may come in any order, so nothing is added before the last. */
static void take_heap_record(struct yaml_reader *reader)
{
    AUTO_VECTOR VECTOR(struct allocation_site) allocations = {0};
    AUTO_VECTOR VECTOR(struct call_site) calls = {0};
    uint64_t function = 0;
    each_key (reader) {
        if (key_is(reader, "GUID"))
            function = take_function(reader);
        else if (key_is(reader, "AllocSites"))
            each_item (reader)
                vector_push(&allocations, take_allocation(reader));
        else if (key_is(reader, "CallSites"))
            each_item (reader)
                vector_push(&calls, take_call(reader));
        else
            unknown_key(reader);
    }
    if (function == 0)
        complain(reader, "a record has no GUID", "");
    memory_profile_record(reader->profile, function);
    vector_each (site, &allocations)
        memory_profile_add_allocation(reader->profile, function, *site);
    vector_each (site, &calls) {
        struct call_site *sum = memory_profile_call(reader->profile, function, site->stack);
        vector_each (callee, &site->callees)
            call_site_add_callee(reader->profile, sum, *callee);
    }
}

static const char *take_string(struct yaml_reader *reader)
{
    const char *text = take_text(reader);
    if (!*text || strchr(text, 1)) /* the indexed format parts names with that byte */
        complain(reader, "a name is empty, or holds the byte 1", "");
    return memory_profile_string(reader->profile, text, strlen(text));
}

static struct source_place take_place(struct yaml_reader *reader)
{
    struct source_place place = {"?", 0};
    each_key (reader) {
        if (key_is(reader, "FileName"))
            place.file = take_string(reader);
        else if (key_is(reader, "Line"))
            place.line = (uint32_t)take_number(reader, UINT32_MAX);
        else
            unknown_key(reader);
    }
    return place;
}

static void take_data_record(struct yaml_reader *reader)
{
    struct data_record given = {0};
    AUTO_VECTOR VECTOR(struct source_place) places = {0};
    each_key (reader) {
        if (key_is(reader, "Symbol"))
            given.symbol = take_string(reader);
        else if (key_is(reader, "Hash"))
            given.hash = take_number(reader, UINT64_MAX);
        else if (key_is(reader, "AccessCount"))
            given.count = take_number(reader, UINT64_MAX);
        else if (key_is(reader, "Locations"))
            each_item (reader)
                vector_push(&places, take_place(reader));
        else
            unknown_key(reader);
    }
    struct data_record *record = memory_profile_data(reader->profile, given.symbol, given.hash);
    record->count += given.count;
    vector_each (place, &places)
        data_record_add_place(reader->profile, record, place->file, place->line);
}

static void take_data(struct yaml_reader *reader)
{
    reader->profile->has_data = true;
    each_key (reader) {
        if (key_is(reader, "SampledRecords"))
            each_item (reader)
                take_data_record(reader);
        else if (key_is(reader, "KnownColdSymbols"))
            each_item (reader)
                vector_push(&reader->profile->cold_symbols, take_string(reader));
        else if (key_is(reader, "KnownColdStrHashes"))
            each_item (reader)
                vector_push(&reader->profile->cold_hashes, take_number(reader, UINT64_MAX));
        else
            unknown_key(reader);
    }
}

static void take_documents(struct yaml_reader *reader)
{
    advance(reader);
    take(reader, YAML_STREAM_START_EVENT);
    while (take(reader, YAML_DOCUMENT_START_EVENT)) {
        each_key (reader) {
            if (key_is(reader, "DataAccessProfiles"))
                take_data(reader);
            else if (key_is(reader, "HeapProfileRecords"))
                each_item (reader)
                    take_heap_record(reader);
            else
                unknown_key(reader);
        }
        take(reader, YAML_DOCUMENT_END_EVENT);
    }
}

struct error *memprof_yaml_read(struct memory_profile *profile, const struct input_file *file)
{
    struct yaml_reader reader = {.profile = profile};
    if (!yaml_parser_initialize(&reader.parser))
        memory_exhausted();
    yaml_parser_set_input_string(&reader.parser, file->bytes.data, file->bytes.size);
    take_documents(&reader);
    struct error *error = NULL;
    if (reader.problem)
        error = error_hint(error_new(file->path, "line %zu: %s", reader.problem_line, reader.problem),
                           "`pgen show` on an indexed profile prints the form that is read");
    free(reader.problem);
    vector_free(&reader.text);
    vector_free(&reader.frames);
    yaml_event_delete(&reader.event);
    yaml_parser_delete(&reader.parser);
    return error;
}
