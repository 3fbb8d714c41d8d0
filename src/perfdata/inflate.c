/* The payloads of all compressed records in a file form one zstd stream, which is flushed but never closed. It inflates
 * to ordinary records, and one of those may straddle two payloads even with plain records in between. */
#include "perfdata/inflate.h"

#include <pthread.h>

#include "base/compression.h"

enum { BATCH_SIZE = 4 * RECORD_MAX_SIZE, RELEASE_SIZE = 1 << 20 };

struct inflater {
    pthread_mutex_t lock;
    const struct stream *stream;
    struct workers *workers;
    struct cursor outer; /* the file's records that are still to come */
    const uint8_t *released;
    struct zstd_stream payloads;
    struct buffer partial; /* the start of a straddling record */
    uint64_t position;
};

struct inflater *inflater_new(const struct stream *stream, struct workers *workers)
{
    struct inflater *inflater = memory_zeroed(1, sizeof *inflater);
    *inflater = (struct inflater){
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .stream = stream,
        .workers = workers,
        .outer = stream->records,
        .released = stream->records.at,
        .position = stream->position,
    };
    return inflater;
}

static struct error *inflate_some(struct inflater *inflater, struct buffer *space, struct cursor *whole)
{
    space->count = 0;
    buffer_bytes(space, inflater->partial.items, inflater->partial.count);
    const uint8_t *start = inflater->payloads.input.at;
    const char *complaint = zstd_stream_read(&inflater->payloads, space, BATCH_SIZE);
    if (complaint)
        return error_hint(stream_damaged(inflater->stream, start), "zstd says: %s", complaint);

    struct cursor rest = cursor_over(buffer_contents(space));
    rest.big_endian = inflater->outer.big_endian;
    *whole = rest;
    for (struct record record; record_next(&rest, &record);)
        ;
    whole->end = rest.at;
    if (cursor_left(&rest) >= RECORD_MAX_SIZE)
        return stream_damaged(inflater->stream, start);
    inflater->partial.count = 0;
    buffer_bytes(&inflater->partial, rest.at, cursor_left(&rest));
    return NULL;
}

/* Takes the plain records up to the next compressed one, and that one's payload. */
static struct cursor take_outer_records(struct inflater *inflater)
{
    if (inflater->outer.at - inflater->released >= RELEASE_SIZE) {
        struct bytes done = {inflater->released, (size_t)(inflater->outer.at - inflater->released)};
        input_file_release(&inflater->stream->file, done);
        inflater->workers->bytes_read += done.size;
        inflater->released = inflater->outer.at;
    }
    struct cursor plain = cursor_take(&inflater->outer, 0);
    for (struct record record; cursor_left(&plain) < BATCH_SIZE; plain.end = inflater->outer.at) {
        if (!record_next(&inflater->outer, &record)) {
            inflater->outer.end = inflater->outer.at;
            break;
        }
        if (record_is_compressed(&record)) {
            if (record.type == RECORD_COMPRESSED2) { /* its padding must not reach the decoder */
                uint64_t size = cursor_u64(&record.body);
                record.body = cursor_take(&record.body, MIN(size, cursor_left(&record.body)));
            }
            inflater->payloads.input = record.body;
            break;
        }
    }
    return plain;
}

struct error *inflater_next(struct inflater *inflater, struct buffer *space, struct batch *batch)
{
    struct error *error = NULL;
    pthread_mutex_lock(&inflater->lock);
    *batch = (struct batch){cursor_over((struct bytes){0}), inflater->position};
    while (!error && cursor_left(&batch->records) == 0) {
        if (zstd_stream_is_pending(&inflater->payloads))
            error = inflate_some(inflater, space, &batch->records);
        else if (cursor_left(&inflater->outer) > 0)
            batch->records = take_outer_records(inflater);
        else
            break;
    }
    inflater->position += cursor_left(&batch->records);
    pthread_mutex_unlock(&inflater->lock);
    return error;
}

bool inflater_was_cut(const struct inflater *inflater)
{
    return inflater->partial.count > 0;
}

void inflater_free(struct inflater *inflater)
{
    if (!inflater)
        return;
    inflater->workers->bytes_read += (uint64_t)(inflater->outer.at - inflater->released);
    input_file_release(&inflater->stream->file, inflater->stream->file.bytes);
    zstd_stream_free(&inflater->payloads);
    vector_free(&inflater->partial);
    free(inflater);
}
