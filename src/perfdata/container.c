/* See tools/perf/Documentation/perf.data-file-format.txt in Linux.
 *
 * A file starts with a magic, the header's size, the size of one event entry, three {offset, size} sections (events,
 * records, one obsolete) and a bitmap of features. A table with one section per feature follows the records.
 * A pipe has only the magic and the size; its events and features arrive as records.
 * A folder holds a file named `data`, and bare runs of records named `data.0`, `data.1` and so on.
 */
#include "perfdata/container.h"

#include <dirent.h>

#include "perfdata/feature.h"

enum { PIPE_HEADER_SIZE = 16, FILE_HEADER_SIZE = 104, SECTION_SIZE = 16, FEATURE_BITMAP = 72, FEATURE_COUNT = 256 };
enum { STREAM_POSITION_BITS = 48 };

static const char magic[] = "PERFILE2", swapped_magic[] = "2ELIFREP", ancient_magic[] = "PERFFILE";

bool container_recognizes(const struct input_file *file)
{
    return S_ISDIR(file->status.st_mode) || input_file_starts_with(file, magic) ||
           input_file_starts_with(file, swapped_magic) || input_file_starts_with(file, ancient_magic);
}

static struct stream *add_stream(struct recording *recording, struct input_file *file, bool big_endian)
{
    struct stream stream = {.file = *file, .records = cursor_over(file->bytes), .is_open_ended = true};
    stream.records.big_endian = big_endian;
    stream.position = (uint64_t)recording->streams.count << STREAM_POSITION_BITS;
    *file = (struct input_file){0};
    vector_push(&recording->streams, stream);
    return vector_last(&recording->streams);
}

/* Follows the {offset, size} at `table` into `file`. */
static struct cursor read_section(struct cursor *table, struct cursor file)
{
    uint64_t offset = cursor_u64(table), size = cursor_u64(table);
    return cursor_slice(file, table->failed ? UINT64_MAX : offset, size);
}

static struct error *damaged_header(const struct recording *recording)
{
    return error_hint(error_new(recording->path, "its header is damaged or cut off"),
                      "copy it again, in binary mode, or record again");
}

static struct error *read_events(struct recording *recording, struct cursor file, struct cursor entries, uint64_t size)
{
    if (entries.failed || size <= SECTION_SIZE)
        return damaged_header(recording);
    for (size_t id_bytes = 0; cursor_left(&entries) >= size;) {
        struct cursor attr = cursor_take(&entries, size - SECTION_SIZE), ids = read_section(&entries, file);
        id_bytes += cursor_left(&ids);
        if (ids.failed || id_bytes > cursor_left(&file))
            return damaged_header(recording);
        TRY(events_add(&recording->events, attr, ids, recording->path));
    }
    return NULL;
}

/* The bitmap is made of C longs, so a 32-bit big-endian perf has the halves of each word the other way round.
 * Features 1 to 7 are nearly always there, which tells the two apart. */
static bool has_feature(struct cursor bitmap, unsigned feature)
{
    uint64_t first = cursor_u64_at(bitmap, 0);
    bool halves_swapped = bitmap.big_endian && !(first & 0xfe) && (first >> 32 & 0xfe);
    return cursor_u64_at(bitmap, feature / 64 * UINT64_C(8)) >> (feature % 64 ^ (halves_swapped ? 32 : 0)) & 1;
}

static void read_features(struct recording *recording, struct cursor file, struct cursor bitmap, struct cursor table)
{
    for (unsigned feature = 0; feature < FEATURE_COUNT; feature++) {
        if (!has_feature(bitmap, feature))
            continue;
        struct cursor payload = read_section(&table, file);
        if (payload.failed)
            recording->losses.is_cut_short = true;
        else
            feature_read(recording, feature, payload);
    }
}

static struct error *read_header(struct recording *recording, struct stream *stream, bool *is_part_of_folder)
{
    const struct cursor file = stream->records;
    uint64_t header_size = cursor_u64_at(file, sizeof magic - 1);
    if (header_size == PIPE_HEADER_SIZE) {
        cursor_skip(&stream->records, PIPE_HEADER_SIZE);
        return NULL;
    }
    struct cursor header = cursor_ahead(file, PIPE_HEADER_SIZE);
    uint64_t event_size = cursor_u64(&header);
    struct cursor events = read_section(&header, file);
    uint64_t data_offset = cursor_u64(&header), data_size = cursor_u64(&header);
    struct cursor bitmap = cursor_slice(file, FEATURE_BITMAP, header_size >= FILE_HEADER_SIZE ? FEATURE_COUNT / 8 : 0);
    struct cursor rest = cursor_ahead(file, data_offset);
    if (header.failed || bitmap.failed || rest.failed || header_size < FEATURE_BITMAP)
        return damaged_header(recording);
    TRY(read_events(recording, file, events, event_size));
    *is_part_of_folder = has_feature(bitmap, FEATURE_FOLDER);

    /* A killed perf leaves the size at 0 and the bitmap set, but no feature table: records run to the end. */
    stream->is_open_ended = data_size == 0 || data_size > cursor_left(&rest);
    recording->losses.is_cut_short = stream->is_open_ended;
    stream->records = cursor_take(&rest, stream->is_open_ended ? cursor_left(&rest) : data_size);
    if (!stream->is_open_ended)
        read_features(recording, file, bitmap, rest);
    return NULL;
}

static int is_thread_file(const struct dirent *entry)
{
    const char *name = entry->d_name;
    return text_starts_with(name, "data.") && name[5] && !name[5 + strspn(name + 5, "0123456789")];
}

static struct error *add_thread_file(struct recording *recording, const char *folder, const char *name)
{
    AUTO_FREE char *path = memory_printf("%s/%s", folder, name);
    CLEANUP(input_file_close) struct input_file file;
    TRY(input_file_open(&file, path));
    add_stream(recording, &file, recording->streams.items[0].records.big_endian);
    return NULL;
}

static struct error *add_thread_files(struct recording *recording, const char *folder)
{
    AUTO_FREE struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_thread_file, versionsort);
    struct error *error = count < 0 ? error_from_errno(folder, "list") : NULL;
    for (int i = 0; i < count; i++) {
        error = error ?: add_thread_file(recording, folder, entries[i]->d_name);
        free(entries[i]);
    }
    return error;
}

struct error *container_open(struct recording *recording, struct input_file *file)
{
    bool is_folder = S_ISDIR(file->status.st_mode), is_part_of_folder = false;
    CLEANUP(input_file_close) struct input_file first = *file;
    *file = (struct input_file){0};
    if (is_folder) {
        AUTO_FREE char *path = memory_printf("%s/data", recording->path);
        input_file_close(&first);
        if (!input_file_try(&first, path))
            return error_hint(error_new(recording->path, "is a folder with no readable file named `data` in it"),
                              "give a perf.data file, or a folder that `perf record --threads` wrote");
    }
    if (input_file_starts_with(&first, ancient_magic))
        return error_hint(error_new(first.path, "is in version 1 of perf's format (PERFFILE), from before Linux 3.4"),
                          "record again with a newer perf");
    bool big_endian = input_file_starts_with(&first, swapped_magic);
    if (!big_endian && !input_file_starts_with(&first, magic))
        return error_hint(error_new(first.path, "is not a perf.data file"), "make one with: perf record ./PROGRAM");
    struct stream *stream = add_stream(recording, &first, big_endian);
    TRY(read_header(recording, stream, &is_part_of_folder));
    if (is_folder)
        return add_thread_files(recording, recording->path);
    if (is_part_of_folder && strcmp(text_base_name(recording->path), "data") == 0) {
        AUTO_FREE char *folder =
            memory_printf("%.*s.", (int)(strlen(recording->path) - strlen("data")), recording->path);
        return add_thread_files(recording, folder);
    }
    return NULL;
}
