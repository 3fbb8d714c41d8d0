#include "profile/count/fleet_file.h"

#include <inttypes.h>

#include "base/scanner.h"

enum { VERSION = 1, MOST_POOLED_EVENTS = 1000 };
static const char magic[] = "pgen-fleet";

/* Stripping keeps the code, and not every binary has a build id. */
static uint64_t code_hash(const struct binary *binary)
{
    uint64_t hash = 0;
    vector_each (section, &binary->code) {
        struct bytes bytes = {section->bytes, section->end - section->start};
        const uint64_t parts[] = {hash, section->start, hash_bytes(bytes.data, bytes.size)};
        hash = hash_bytes(parts, sizeof parts);
        input_file_release(&binary->image.file, bytes);
    }
    return hash;
}

bool fleet_file_recognizes(const struct input_file *file)
{
    struct cursor text = scanner_open(file->bytes), line = scanner_next_line(&text);
    return scanner_accept(&line, magic);
}

struct fleet_reader {
    struct cursor text, line;
    struct counts counts;
    struct event event;
    uint64_t version, hash, samples;
};

static bool next_is(struct fleet_reader *reader, const char *word)
{
    if (scanner_is_done(&reader->line))
        reader->line = scanner_next_line(&reader->text);
    return scanner_accept(&reader->line, word);
}

static uint64_t read_hex(struct fleet_reader *reader)
{
    return scanner_number(&reader->line, 16);
}

static void read_numbers(struct fleet_reader *reader, uint64_t *const *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        *numbers[i] = read_hex(reader);
}

static uint32_t read_context(struct fleet_reader *reader)
{
    uint64_t context = read_hex(reader);
    if (context <= reader->counts.contexts.count)
        return (uint32_t)context;
    cursor_fail(&reader->line);
    return EMPTY_PATH;
}

static bool read_header(struct fleet_reader *reader)
{
    reader->version = next_is(reader, magic) ? read_hex(reader) : 0;
    if (reader->version != VERSION || !next_is(reader, "code"))
        return false;
    reader->hash = read_hex(reader);
    if (!next_is(reader, "event"))
        return false;
    reader->samples = read_hex(reader);
    reader->event.type = (uint32_t)read_hex(reader);
    reader->event.config = read_hex(reader);
    reader->event.branches = (enum branch_log)(read_hex(reader) % (BRANCHES_ALL + 1));
    reader->counts.has_contexts = read_hex(reader);
    struct cursor name = scanner_next_line(&reader->line);
    reader->event.name = arena_string(&reader->counts.names.arena, (const char *)name.at, cursor_left(&name));
    return true;
}

static void read_pairs(struct traces *pairs, struct fleet_reader *reader, const char *word)
{
    while (next_is(reader, word)) {
        struct trace pair = {0};
        uint64_t *const numbers[] = {&pair.source, &pair.target, &pair.count, &pair.weight};
        read_numbers(reader, numbers, COUNT_OF(numbers));
        vector_push(pairs, pair);
    }
}

static bool read_body(struct fleet_reader *reader)
{
    struct counts *counts = &reader->counts;
    AUTO_VECTOR struct u64_vector depths = {0};
    vector_push(&depths, 0);
    while (next_is(reader, "call")) {
        uint32_t outer = read_context(reader);
        vector_push(&depths, depths.items[outer] + 1);
        if (paths_extend(&counts->contexts, outer, (struct frame){NULL, read_hex(reader)}) != depths.count - 1 ||
            *vector_last(&depths) > MAX_CONTEXT_DEPTH)
            return false;
    }
    while (next_is(reader, "trace")) {
        struct trace trace = {0};
        uint64_t *const numbers[] = {&trace.source, &trace.target, &trace.end, &trace.count, &trace.weight};
        read_numbers(reader, numbers, COUNT_OF(numbers));
        trace.branch_context = read_context(reader);
        trace.run_context = read_context(reader);
        vector_push(&counts->traces, trace);
    }
    read_pairs(&counts->misses, reader, "miss");
    read_pairs(&counts->callers, reader, "from");
    while (next_is(reader, "hit")) {
        struct hit hit = {.address = read_hex(reader)};
        hit.count = read_hex(reader);
        hit.weight = read_hex(reader);
        vector_push(&counts->hits, hit);
    }
    while (next_is(reader, "access")) {
        struct access access = {.instruction = read_hex(reader)};
        access.address = read_hex(reader);
        access.count = read_hex(reader);
        vector_push(&counts->accesses, access);
    }
    return next_is(reader, "end") && scanner_is_done(&reader->line);
}

static struct error *import(struct census *census, const struct fleet_reader *reader, const char *path)
{
    if (census->events.count > MOST_POOLED_EVENTS)
        return error_hint(error_new(path, "makes more than %d different events", MOST_POOLED_EVENTS),
                          "write the fleet files with --event");
    vector_each (target, &census->targets) {
        target->code_hash = target->code_hash ?: code_hash(target->binary);
        if (target->code_hash == reader->hash) {
            target->is_recorded = true;
            census_import(census, &reader->event, reader->samples, (uint32_t)(target - census->targets.items),
                          &reader->counts);
            return NULL;
        }
    }
    if (census->targets.count == 0)
        return NULL;
    return error_hint(
        error_new(path, "was made from another build than %s",
                  census->targets.count == 1 ? census->targets.items[0].binary->path : "any of the binaries"),
        "give the build that ran on that host, or leave this file out");
}

/* Files may have been joined with cat. */
struct error *fleet_file_read(struct census *census, const struct input_file *file)
{
    struct cursor text = scanner_open(file->bytes), line = scanner_next_line(&text);
    struct error *error = NULL;
    while (!error && cursor_left(&line) > 0) {
        struct fleet_reader reader = {.text = text, .line = line};
        if (read_header(&reader) && read_body(&reader))
            error = import(census, &reader, file->path);
        else if (reader.version > VERSION)
            error = error_hint(error_new(file->path, "is a fleet file of version %" PRIu64, reader.version),
                               "use the newer pgen that wrote it");
        else
            error = error_hint(error_new(file->path, "is damaged or cut short at line %zu",
                                         scanner_line_number(file->bytes, reader.line.end)),
                               "copy it again, or write it again with --format=fleet");
        counts_free(&reader.counts);
        text = reader.text;
        line = scanner_next_line(&text);
    }
    return error;
}

static void put_line(struct buffer *out, const char *word, const uint64_t *numbers, size_t count)
{
    buffer_printf(out, "\n%s", word);
    for (size_t i = 0; i < count; i++) {
        buffer_byte(out, ' ');
        buffer_hex(out, numbers[i]);
    }
}

#define PUT_LINE(out, word, ...) \
    put_line(out, word, (const uint64_t[]){__VA_ARGS__}, COUNT_OF(((const uint64_t[]){__VA_ARGS__})))

/* Contexts are numbered as threads met them. Numbering them level by level, by address, makes the bytes repeatable. */
static void put_contexts(struct buffer *out, const struct paths *contexts, uint32_t *renumbered)
{
    struct call {
        uint64_t depth, outer, address, number;
    };
    struct calls {
        VECTOR_FIELDS(struct call);
    };
    AUTO_VECTOR struct calls calls = {0};
    AUTO_FREE uint32_t *depths = memory_zeroed(contexts->count + 1, sizeof *depths);
    for (size_t number = 1; number <= contexts->count; number++) {
        struct path path = paths_at(contexts, number);
        depths[number] = depths[path.outer] + 1;
        vector_push(&calls, {depths[number], path.outer, path.frame.location, number});
    }
    vector_sort_by(&calls, depth);
    for (size_t first = 0, end; first < calls.count; first = end) {
        end = vector_count_up_to(&calls, depth, calls.items[first].depth);
        struct calls level = {.items = calls.items + first, .count = end - first};
        vector_each (call, &level)
            call->outer = renumbered[call->outer];
        vector_sort_by(&level, address, outer);
        vector_each (call, &level) {
            renumbered[call->number] = (uint32_t)(call - calls.items) + 1;
            PUT_LINE(out, "call", call->outer, call->address);
        }
    }
}

void fleet_file_write(struct buffer *out, const struct counts *counts, const struct pooled_event *pool,
                      const struct binary *binary)
{
    const struct event *event = &pool->event;
    buffer_printf(out, "%s %d", magic, VERSION);
    PUT_LINE(out, "code", code_hash(binary));
    PUT_LINE(out, "event", pool->samples, event->type, event->config, event->branches, counts->has_contexts);
    buffer_byte(out, ' ');
    text_put_printable(out, event->name);
    AUTO_FREE uint32_t *renumbered = memory_zeroed(counts->contexts.count + 1, sizeof *renumbered);
    put_contexts(out, &counts->contexts, renumbered);
    CLEANUP(counts_free) struct counts sorted = {0};
    vector_append(&sorted.traces, counts->traces.items, counts->traces.count);
    vector_each (trace, &sorted.traces) {
        trace->branch_context = renumbered[trace->branch_context];
        trace->run_context = renumbered[trace->run_context];
    }
    counts_merge(&sorted);
    vector_each (trace, &sorted.traces)
        PUT_LINE(out, "trace", trace->source, trace->target, trace->end, trace->count, trace->weight,
                 trace->branch_context, trace->run_context);
    vector_each (miss, &counts->misses)
        PUT_LINE(out, "miss", miss->source, miss->target, miss->count, miss->weight);
    vector_each (caller, &counts->callers)
        PUT_LINE(out, "from", caller->source, caller->target, caller->count, caller->weight);
    vector_each (hit, &counts->hits)
        PUT_LINE(out, "hit", hit->address, hit->count, hit->weight);
    vector_each (access, &counts->accesses)
        PUT_LINE(out, "access", access->instruction, access->address, access->count);
    buffer_text(out, "\nend\n");
}
