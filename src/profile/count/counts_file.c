/*     [main:3.1 @ foo]     a context, if the file has them: source lines, or call addresses as in [0xb7e @ 0xc94]
 *       2                  the number of runs
 *       1910-1930:5        first instruction-last instruction:count
 *       1a00-1a0d:7
 *       1                  the number of branches
 *       1a0d->1910:7       source->target:count; the source 1, before the base is taken off, is outside the binary
 */
#include "profile/count/counts_file.h"

#include <ctype.h>

#include "base/scanner.h"

struct counts_reader {
    struct counts counts;
    struct cursor text, line;
    uint64_t base;
    struct code_reader code;
    uint64_t total, misfits;
};

static uint64_t base_address(const struct binary *binary, struct address_base base)
{
    const uint64_t page_mask = ~UINT64_C(0xfff);
    vector_each (segment, &binary->image.segments)
        if (base.is_offset && (base.is_first_segment ? (segment->start & page_mask) != 0 : segment->is_code))
            return segment->start & page_mask;
    return 0;
}

bool counts_file_recognizes(const struct input_file *file)
{
    struct cursor text = scanner_open(file->bytes), first = scanner_next_line(&text), second = scanner_next_line(&text);
    if (cursor_left(&first) >= 2 && first.at[0] == '[' && first.end[-1] == ']')
        return true;
    uint64_t count = scanner_number(&first, 10);
    scanner_number(&second, 16);
    return scanner_is_done(&first) && (count == 0 ? scanner_is_done(&second) : scanner_accept(&second, "-"));
}

/* "name:3.1", where the name may hold colons of its own. */
static struct frame read_named_frame(struct counts_reader *reader, struct cursor text, bool is_leaf)
{
    const uint8_t *colon = is_leaf ? text.end : memrchr(text.at, ':', cursor_left(&text));
    struct cursor name = cursor_take(&text, colon ? (size_t)(colon - text.at) : UINT64_MAX);
    struct frame frame = {names_intern(&reader->counts.names, (const char *)name.at, cursor_left(&name)), 0};
    uint64_t line = scanner_accept(&text, ":") ? scanner_number(&text, 10) : 0;
    frame.location =
        location_make((uint32_t)line, scanner_accept(&text, ".") ? (uint32_t)scanner_number(&text, 10) : 0);
    reader->line.failed |= !scanner_is_done(&text) || !*frame.name;
    return frame;
}

static uint32_t read_context(struct counts_reader *reader)
{
    struct cursor *line = &reader->line;
    reader->counts.has_contexts = true;
    if (cursor_left(line) == 0 || *--line->end != ']')
        cursor_fail(line);
    uint32_t context = EMPTY_PATH;
    for (size_t depth = 0; !line->failed && !scanner_is_done(line); depth++) {
        const uint8_t *at = memchr(line->at, '@', cursor_left(line));
        struct cursor rest = cursor_take(line, at ? (size_t)(at - line->at) : cursor_left(line)),
                      text = scanner_next_line(&rest);
        cursor_skip(line, at != NULL);
        struct frame frame = {0};
        if (cursor_left(&text) > 0 && isdigit(*text.at)) {
            frame.location = scanner_number(&text, 16) + reader->base;
            line->failed |= !scanner_is_done(&text);
        } else {
            frame = read_named_frame(reader, text, !at);
        }
        line->failed |= depth > MAX_CONTEXT_DEPTH;
        context = paths_extend(&reader->counts.contexts, context, frame);
    }
    return context;
}

/* A run need not be possible, as other tools make these files too; but it must start and end on instructions. */
static void check_run(struct counts_reader *reader, uint64_t from, uint64_t to, uint64_t count)
{
    for (uint8_t length = 1; from < to && length > 0; from += length)
        length = code_at(&reader->code, from).length;
    reader->total += count;
    reader->misfits += from == to && code_at(&reader->code, to).length > 0 ? 0 : count;
}

static void read_list(struct counts_reader *reader, uint32_t context, bool of_runs)
{
    struct cursor *line = &reader->line;
    for (uint64_t left = scanner_number(line, 10); scanner_is_done(line) && left > 0; left--) {
        *line = scanner_next_line(&reader->text);
        uint64_t from = scanner_number(line, 16) + reader->base;
        scanner_expect(line, of_runs ? "-" : "->");
        uint64_t to = scanner_number(line, 16) + reader->base;
        scanner_expect(line, ":");
        uint64_t count = scanner_number(line, 10);
        struct trace trace = {of_runs ? NO_ADDRESS : MAX(from, OUTSIDE),
                              of_runs ? from : to,
                              of_runs ? to : NO_ADDRESS,
                              .branch_context = context,
                              .run_context = context,
                              count,
                              count};
        check_run(reader, trace.target, to, count);
        if (count > 0)
            vector_push(&reader->counts.traces, trace);
    }
    if (scanner_is_done(line))
        *line = scanner_next_line(&reader->text);
    else
        cursor_fail(line);
}

static struct error *read_all(struct counts_reader *reader, const struct input_file *file, const struct binary *binary)
{
    reader->line = scanner_next_line(&reader->text);
    while (cursor_left(&reader->line) > 0) {
        uint32_t context = EMPTY_PATH;
        if (scanner_accept(&reader->line, "[")) {
            context = read_context(reader);
            reader->line = reader->line.failed ? reader->line : scanner_next_line(&reader->text);
        }
        read_list(reader, context, true);
        read_list(reader, context, false);
    }
    if (reader->line.failed)
        return error_hint(error_new(file->path, "line %zu does not belong in a counts file, or the file is cut short",
                                    scanner_line_number(file->bytes, reader->line.end)),
                          "write it again with --skip-symbolization");
    if (reader->misfits > reader->total / 20)
        return error_hint(
            error_new(file->path, "does not fit %s: %s of its counts are not on that binary's instructions",
                      binary->path, text_percent(reader->misfits, reader->total).text),
            "give the same build, --use-offset and --use-first-loadable-segment-as-base as when it was written");
    return NULL;
}

struct error *counts_file_read(struct counts *counts, const struct input_file *file, const struct program *program,
                               struct address_base base)
{
    struct counts_reader reader = {.text = scanner_open(file->bytes),
                                   .base = base_address(&program->binary, base),
                                   .code = code_reader(&program->code, 0)};
    struct error *error = read_all(&reader, file, &program->binary);
    if (!error)
        counts_add(counts, &reader.counts);
    counts_free(&reader.counts);
    return error;
}

static void put_list(struct buffer *out, const struct ties *ties, const char *indent, const char *separator,
                     uint64_t base)
{
    buffer_text(out, indent);
    buffer_decimal(out, ties->count);
    vector_each (tie, ties) {
        buffer_byte(out, '\n');
        buffer_text(out, indent);
        buffer_hex(out, tie->from - base);
        buffer_text(out, separator);
        buffer_hex(out, tie->to - base);
        buffer_byte(out, ':');
        buffer_decimal(out, tie->count);
    }
    buffer_byte(out, '\n');
}

struct titled_flow {
    const char *title; /* first, for compare_strings() */
    struct flow flow;
};

void counts_file_write(struct buffer *out, const struct flow *flow, const struct paths *contexts,
                       const struct binary *binary, struct address_base base)
{
    uint64_t start = base_address(binary, base);
    CLEANUP(arena_free) struct arena titles = {0};
    AUTO_VECTOR VECTOR(struct titled_flow) parts = {0};
    AUTO_VECTOR struct frames frames = {0};
    AUTO_VECTOR struct buffer title = {0};
    for (struct flow rest = *flow, part; !flow_is_empty(&rest);) {
        paths_unfold(contexts, flow_take_context(&rest, &part), &frames);
        vector_each (frame, &frames)
            frame->location -= frame->name ? 0 : start;
        title.count = 0;
        frames_put(&title, frames.items, frames.count);
        vector_push(&parts, (struct titled_flow){arena_string(&titles, buffer_string(&title), title.count), part});
    }
    vector_sort(&parts, compare_strings);
    vector_each (part, &parts) {
        if (contexts)
            buffer_printf(out, "[%s]\n", part->title);
        put_list(out, &part->flow.runs, contexts ? "  " : "", "-", start);
        put_list(out, &part->flow.branches, contexts ? "  " : "", "->", start);
    }
}
