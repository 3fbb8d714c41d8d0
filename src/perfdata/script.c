/* The lines that `perf script --show-mmap-events --show-task-events` prints about processes:
 *
 *     PERF_RECORD_MMAP2 7/7: [0x400000(0x1000) @ 0 08:01 52 0]: r-xp /bin/app     or [... @ 0 <build id>]
 *     PERF_RECORD_MMAP -1/0: [0xffffffff81000000(0xe00000) @ 0xffffffff81000000]: x [kernel.kallsyms]_text
 *     PERF_RECORD_FORK(8:8):(7:7)
 *     PERF_RECORD_COMM exec: app:8/8
 *
 * perf has already put everything in order of time, so a line's offset in the file stands for its time.
 */
#include "perfdata/script.h"

#include "base/scanner.h"
#include "perfdata/address_space.h"
#include "perfdata/object.h"

enum { CHUNK_SIZE = 2 << 20 };
static const char marker[] = "PERF_RECORD_", branch_marker[] = "/0x", dump_marker[] = "PERF_RECORD_SAMPLE(";

struct marker_search {
    const struct stream *stream;
    struct workers *workers;
    struct u64_vector *offsets; /* for each batch */
};

static bool has_branches(struct cursor text)
{
    return scanner_find(&text, branch_marker);
}

bool script_recognizes(const struct input_file *file)
{
    struct cursor text = cursor_over(file->bytes), start = cursor_take(&text, MIN(cursor_left(&text), CHUNK_SIZE));
    return !memchr(start.at, 0, cursor_left(&start)) && (has_branches(start) || scanner_find(&start, marker));
}

/* A sample ends with its line of branches, so a batch can start after any such line. In a dump it is one line. */
static void cut_into_batches(struct stream *stream, bool is_dump)
{
    for (struct cursor rest = stream->records; cursor_left(&rest) > 0;) {
        struct batch batch = {rest, (uint64_t)(rest.at - stream->file.bytes.data)};
        cursor_skip(&rest, CHUNK_SIZE);
        while (cursor_left(&rest) > 0 && !has_branches(scanner_line(&rest)) && !is_dump)
            ;
        batch.records.end = rest.at;
        vector_push(&stream->batches, batch);
        input_file_release(&stream->file, cursor_rest(batch.records));
    }
}

static void find_markers(void *job, size_t index, unsigned worker)
{
    (void)worker;
    struct marker_search *search = job;
    const struct input_file *file = &search->stream->file;
    struct cursor text = search->stream->batches.items[index].records;
    input_file_prefetch(cursor_rest(text));
    /* memchr is far quicker than memmem, and samples have no underscores. */
    for (const uint8_t *at = text.at; (at = memchr(at, '_', (size_t)(text.end - at))); at++) {
        struct cursor rest = {.at = at - MIN((size_t)(at - text.at), strlen("PERF")), .end = text.end};
        if (scanner_accept(&rest, marker) && !scanner_accept(&rest, "SAMPLE")) {
            vector_push(&search->offsets[index], (uint64_t)(rest.at - file->bytes.data));
            at = scanner_line(&rest).end - 1; /* a line has one record */
        }
    }
    input_file_release(file, cursor_rest(text));
    search->workers->bytes_read += cursor_left(&text);
}

static uint32_t read_pid(struct cursor *line)
{
    bool is_negative = scanner_accept(line, "-");
    uint32_t pid = (uint32_t)scanner_number(line, 10);
    return is_negative ? KERNEL_PID : pid;
}

static struct build_id read_build_id(struct cursor *line)
{
    uint8_t bytes[BUILD_ID_PERF_SIZE];
    size_t size = 0;
    if (scanner_accept(line, "<"))
        for (; size < sizeof bytes && cursor_left(line) > 2 && *line->at != '>'; size++) {
            struct cursor digits = cursor_take(line, 2);
            bytes[size] = (uint8_t)scanner_number(&digits, 16);
        }
    return build_id_from((struct bytes){bytes, size});
}

static struct change read_mapping(struct recording *recording, struct cursor *line)
{
    struct change change = {.kind = CHANGE_MAP, .pid = read_pid(line)};
    scanner_find(line, "[");
    change.start = scanner_number(line, 16);
    scanner_expect(line, "(");
    if (__builtin_add_overflow(change.start, scanner_number(line, 16), &change.end))
        change.end = UINT64_MAX;
    scanner_find(line, "@");
    change.offset = scanner_number(line, 16);
    struct build_id build_id = read_build_id(line);
    scanner_find(line, "]:");
    struct cursor protection = scanner_word(line), name = scanner_next_line(line);
    if (line->failed || !scanner_find(&protection, "x"))
        return (struct change){0};
    const char *path = names_intern(&recording->strings, (const char *)name.at, cursor_left(&name));
    struct object object = object_from_name(recording, path, change.pid == KERNEL_PID);
    object.build_id = build_id;
    object_add_mapping(recording, &change, object);
    return change;
}

static struct change read_change(struct recording *recording, struct cursor *line)
{
    struct change change = {0};
    if (scanner_accept(line, "MMAP2") || scanner_accept(line, "MMAP"))
        return read_mapping(recording, line);
    if (scanner_accept(line, "FORK(")) {
        change.pid = read_pid(line);
        scanner_find(line, "(");
        change.parent = read_pid(line);
        change.kind = change.pid == change.parent ? CHANGE_NOTHING : CHANGE_FORK;
    } else if (scanner_accept(line, "COMM") && scanner_accept(line, "exec:")) {
        const uint8_t *colon = memrchr(line->at, ':', cursor_left(line));
        struct cursor name = cursor_take(line, colon ? (size_t)(colon - line->at) : UINT64_MAX);
        change =
            (struct change){.kind = CHANGE_EXEC,
                            .command = names_intern(&recording->strings, (const char *)name.at, cursor_left(&name))};
        scanner_expect(line, ":");
        change.pid = read_pid(line);
    }
    return change;
}

/* Samples seldom say whose they are. Then they belong to the process that last mapped their address. */
static void note_owner(struct recording *recording, const struct change *mapping)
{
    const struct region *owners = timeline_at(&recording->owners, 0, UINT64_MAX).regions;
    const struct region *previous = region_find(owners, mapping->start);
    const struct change *other = previous ? &recording->changes.items[previous->value] : NULL;
    if (other && other->pid != mapping->pid && other->object != mapping->object)
        recording->has_shared_addresses = true;
    timeline_assign(&recording->owners, 0, mapping->time,
                    (struct region){.start = mapping->start, .end = mapping->end, .value = recording->changes.count});
}

static struct error *read_marked_line(struct recording *recording, uint64_t offset)
{
    const struct input_file *file = &recording->streams.items[0].file;
    struct cursor rest = cursor_ahead(cursor_over(file->bytes), offset), line = scanner_line(&rest);
    struct change change = read_change(recording, &line);
    if (line.failed && cursor_left(&rest) > 0)
        return error_hint(error_new(file->path, "line %zu is not a record as `perf script` prints it",
                                    scanner_line_number(file->bytes, line.end)),
                          "give pgen the perf.data file itself, if you still have it");
    change.time = offset;
    if (change.kind == CHANGE_MAP && change.pid != KERNEL_PID)
        note_owner(recording, &change);
    if (change.kind != CHANGE_NOTHING && !line.failed)
        vector_push(&recording->changes, change);
    return NULL;
}

static struct error *read_changes(struct recording *recording, const struct stream *stream, struct workers *workers)
{
    AUTO_FREE struct u64_vector *offsets = memory_zeroed(stream->batches.count, sizeof *offsets);
    parallel_each(workers, stream->batches.count, find_markers, &(struct marker_search){stream, workers, offsets});
    struct error *error = NULL;
    for (size_t i = 0; i < stream->batches.count; i++) {
        vector_each (offset, &offsets[i])
            error = error ?: read_marked_line(recording, *offset);
        if (offsets[i].count > 0)
            input_file_release(&stream->file, cursor_rest(stream->batches.items[i].records));
        vector_free(&offsets[i]);
    }
    return error;
}

/* Texts may have been joined, so each sample chooses between an event without call chains and one with them. */
static struct error *describe_event(struct recording *recording, const struct stream *stream)
{
    if (recording->is_dump) {
        vector_push(&recording->events, (struct event){.name = "perf report -D",
                                                       .type = UINT32_MAX - 1,
                                                       .period = 1,
                                                       .fields = FIELD_IP | FIELD_ADDR});
        return NULL;
    }
    struct event event = {.name = "perf script",
                          .type = UINT32_MAX,
                          .period = 1,
                          .branches = BRANCHES_ALL,
                          .fields = FIELD_IP | FIELD_BRANCH_STACK};
    vector_push(&recording->events, event);
    event.fields |= FIELD_CALLCHAIN;
    event.has_user_chains = true;
    vector_push(&recording->events, event);
    AUTO_VECTOR struct buffer space = {0};
    struct batch batch = {stream->records, (uint64_t)(stream->records.at - stream->file.bytes.data)};
    struct sample sample;
    if (script_next_sample(&sample, &batch, recording, &space) == SCRIPT_END)
        return error_hint(error_new(recording->path, "has no branch stacks in its text"),
                          "give pgen the perf.data file itself, or make the text with: perf script --show-mmap-events "
                          "-F pid,ip,brstack");
    return NULL;
}

struct error *script_open(struct recording *recording, struct input_file *file, struct workers *workers)
{
    recording->is_text = true;
    vector_push(&recording->streams, (struct stream){.file = *file, .records = scanner_open(file->bytes)});
    *file = (struct input_file){0};
    struct stream *stream = vector_last(&recording->streams);
    struct cursor start = cursor_slice(stream->records, 0, MIN(cursor_left(&stream->records), CHUNK_SIZE));
    recording->is_dump = scanner_find(&start, dump_marker);
    cut_into_batches(stream, recording->is_dump);
    TRY(read_changes(recording, stream, workers));
    address_space_build(recording);
    return describe_event(recording, stream);
}
