/* Only its predecessor says where a record starts, which would leave one thread to walk the whole file. Instead each
 * chunk of the file is walked from a guess. The guesses are then checked in order, and a wrong one is walked again. */
#include "perfdata/survey.h"

#include "perfdata/inflate.h"
#include "perfdata/sideband.h"

enum { CHUNK_SIZE = 2 << 20, HEADERS_FOR_A_GUESS = 6, OPENING_CHUNKS = 2 };

struct survey {
    const struct stream *stream;
    struct workers *workers;
    struct chunks chunks;
    size_t first; /* of those that are being walked */
};

static bool is_quiet(const struct findings *findings)
{
    return findings->sideband.count == 0 && !findings->has_compressed && !findings->has_trace;
}

bool survey_note(struct findings *findings, const struct record *record, uint64_t position)
{
    switch (sideband_is_about_a_thread(record) ? 0 : record->type) {
    case RECORD_LOST: findings->lost_records += cursor_u64_at(record->body, 8); break;
    case RECORD_LOST_SAMPLES: findings->lost_samples += cursor_u64_at(record->body, 0); break;
    case RECORD_THROTTLE: findings->throttles++; break;
    case RECORD_AUXTRACE: findings->has_trace = true; break;
    case RECORD_COMPRESSED:
    case RECORD_COMPRESSED2: findings->has_compressed = true; break;
    case RECORD_MMAP:
    case RECORD_MMAP2:
    case RECORD_COMM:
    case RECORD_FORK:
    case RECORD_CALLCHAIN_DEFERRED:
    case RECORD_ATTR:
    case RECORD_BUILD_ID:
    case RECORD_AUXTRACE_INFO:
    case RECORD_EVENT_UPDATE:
    case RECORD_FEATURE:
    case RECORD_SIMPLEPERF_EVENT_IDS:
        buffer_u64(&findings->sideband, position);
        buffer_bytes(&findings->sideband, record->body.at - RECORD_HEADER_SIZE,
                     RECORD_HEADER_SIZE + cursor_left(&record->body));
        break;
    default: break;
    }
    return is_quiet(findings);
}

/* Walks the records that start before `limit`, and returns where it stopped. */
static const uint8_t *walk(struct batch batch, const uint8_t *limit, struct findings *findings)
{
    const uint8_t *first = batch.records.at;
    size_t previous_size = 0;
    for (struct record record; batch.records.at < limit;) {
        uint64_t position = batch.position + (uint64_t)(batch.records.at - first);
        if (!record_next(&batch.records, &record))
            break;
        /* Call chains make sizes vary, so the guess that record_next() makes may be a line or two off. */
        size_t size = RECORD_HEADER_SIZE + cursor_left(&record.body);
        for (size_t offset = 0; size != previous_size && offset <= 256; offset += 64)
            memory_prefetch(batch.records.at, 3 * size - 128 + offset);
        previous_size = size;
        if (record.type == RECORD_SAMPLE)
            findings->samples++;
        else
            survey_note(findings, &record, position);
    }
    return batch.records.at;
}

static struct batch batch_from(const struct stream *stream, const uint8_t *first)
{
    size_t offset = (size_t)(first - stream->records.at);
    return (struct batch){cursor_ahead(stream->records, offset), stream->position + offset};
}

static void walk_chunk(const struct stream *stream, struct chunk *chunk, const uint8_t *first)
{
    vector_free(&chunk->findings.sideband);
    chunk->findings = (struct findings){0};
    chunk->first = first;
    chunk->end = walk(batch_from(stream, first), chunk->span.end, &chunk->findings);
}

static bool looks_like_records(struct cursor records)
{
    enum { TYPES_IN_USE = 128 };
    for (int i = 0; i < HEADERS_FOR_A_GUESS && cursor_left(&records) > 0; i++) {
        struct record record;
        if (!record_next(&records, &record) || record.type == 0 || record.type >= TYPES_IN_USE)
            return false;
    }
    return true;
}

struct batch survey_begin_chunk(const struct stream *stream, struct chunk *chunk)
{
    input_file_prefetch(cursor_rest(chunk->span));
    /* The kernel's records are whole words. Between words, too much looks like a header. */
    size_t skipped = (size_t)(stream->records.at - chunk->span.at) % 8, size = cursor_left(&chunk->span);
    while (chunk->span.at > stream->records.at && skipped < MIN(size, RECORD_MAX_SIZE) &&
           !looks_like_records(batch_from(stream, chunk->span.at + skipped).records))
        skipped += 8;
    chunk->first = chunk->span.at + MIN(skipped, size);
    return batch_from(stream, chunk->first);
}

static void guess_and_walk(void *job, size_t index, unsigned worker)
{
    (void)worker;
    struct survey *survey = job;
    const struct stream *stream = survey->stream;
    struct chunk *chunk = &survey->chunks.items[survey->first + index];
    walk_chunk(stream, chunk, survey_begin_chunk(stream, chunk).records.at);
    input_file_release(&stream->file, cursor_rest(chunk->span));
    if (!chunk->findings.has_compressed) /* or the real work is still to come */
        survey->workers->bytes_read += cursor_left(&chunk->span);
}

/* Chunks end at multiples of their size in the file, so that no page, small or huge, is in two of them. */
static void cut_into_chunks(struct survey *survey)
{
    for (struct cursor rest = survey->stream->records; cursor_left(&rest) > 0;) {
        size_t size = CHUNK_SIZE - (size_t)(rest.at - survey->stream->file.bytes.data) % CHUNK_SIZE;
        vector_push(&survey->chunks, (struct chunk){.span = cursor_take(&rest, MIN(size, cursor_left(&rest)))});
    }
}

/* Checks the guesses and lists the batches. Returns the end of the last whole record. */
static const uint8_t *join_chunks(struct survey *survey, struct stream *stream)
{
    const uint8_t *next = stream->records.at;
    vector_each (chunk, &survey->chunks) {
        if (chunk->first != next) {
            walk_chunk(stream, chunk, next);
            input_file_release(&stream->file, cursor_rest(chunk->span));
        }
        struct batch batch = batch_from(stream, chunk->first);
        batch.records.end = next = chunk->end;
        if (chunk->findings.samples > 0)
            vector_push(&stream->batches, batch);
        stream->is_compressed |= chunk->findings.has_compressed;
    }
    return next;
}

/* An unfinished stream may end in part of a record or of a trace, in perf's own messages, or in zeros. */
static struct error *check_tail(struct recording *recording, const struct stream *stream, struct cursor tail)
{
    if (cursor_left(&tail) == 0)
        return NULL;
    uint32_t type = cursor_u32_at(tail, 0);
    bool is_zeros = type == 0 && memcmp(tail.at, tail.at + 1, cursor_left(&tail) - 1) == 0;
    if (!stream->is_open_ended || (cursor_left(&tail) >= RECORD_MAX_SIZE && type != RECORD_AUXTRACE && !is_zeros))
        return stream_damaged(stream, tail.at);
    bool is_text = !memchr(tail.at, 0, cursor_left(&tail)) && tail.end[-1] == '\n';
    recording->losses.is_cut_short |= !is_text;
    return NULL;
}

static void add_counts(struct recording *recording, const struct findings *findings)
{
    recording->sample_count += findings->samples;
    recording->losses.records += findings->lost_records;
    recording->losses.samples += findings->lost_samples;
    recording->losses.throttles += findings->throttles;
}

static struct error *add_findings(struct recording *recording, struct findings *findings, struct buffer *sideband)
{
    if (sideband->count + findings->sideband.count > MAX_SIDEBAND_SIZE)
        return error_hint(error_new(recording->path,
                                    "has more than %d MiB of mapping and process records, which is "
                                    "pgen's limit",
                                    MAX_SIDEBAND_SIZE >> 20),
                          "split it with `perf record --switch-output`, and give pgen all the parts");
    buffer_bytes(sideband, findings->sideband.items, findings->sideband.count);
    vector_free(&findings->sideband);
    add_counts(recording, findings);
    if (findings->has_trace)
        recording->raw_trace = TRACE_OTHER;
    *findings = (struct findings){0};
    return NULL;
}

static struct error *survey_compressed(struct recording *recording, const struct stream *stream,
                                       struct workers *workers, struct buffer *sideband)
{
    struct inflater *inflater = inflater_new(stream, workers);
    AUTO_VECTOR struct buffer space = {0};
    struct findings findings = {0};
    struct error *error = NULL;
    for (struct batch batch;
         !error && !(error = inflater_next(inflater, &space, &batch)) && cursor_left(&batch.records);) {
        walk(batch, batch.records.end, &findings);
        error = add_findings(recording, &findings, sideband);
    }
    recording->losses.is_cut_short |= inflater_was_cut(inflater);
    vector_free(&findings.sideband);
    inflater_free(inflater);
    return error;
}

static void free_survey(struct survey *survey)
{
    vector_each (chunk, &survey->chunks)
        vector_free(&chunk->findings.sideband);
    vector_free(&survey->chunks);
}

/* Moves the chunks that need not be walked yet to the stream. */
static void walk_or_presume(struct survey *survey, struct stream *stream, bool may_presume)
{
    struct chunks *chunks = &survey->chunks;
    if (may_presume && chunks->count > OPENING_CHUNKS) {
        parallel_each(survey->workers, OPENING_CHUNKS, guess_and_walk, survey);
        survey->first = OPENING_CHUNKS;
        const struct findings *last = &chunks->items[OPENING_CHUNKS - 1].findings;
        if (is_quiet(last) && last->samples > 0 && !chunks->items->findings.has_compressed) {
            vector_append(&stream->presumed, chunks->items + OPENING_CHUNKS, chunks->count - OPENING_CHUNKS);
            chunks->count = OPENING_CHUNKS;
            survey->workers->bytes_read += (uint64_t)(stream->records.end - stream->presumed.items->span.at);
        }
    }
    parallel_each(survey->workers, chunks->count - survey->first, guess_and_walk, survey);
}

bool survey_confirm(struct recording *recording, const struct stream *stream)
{
    const uint8_t *next = stream->surveyed_end;
    vector_each (chunk, &stream->presumed) {
        if (chunk->first != next || !is_quiet(&chunk->findings))
            return false;
        next = chunk->end;
        add_counts(recording, &chunk->findings);
    }
    return next == stream->records.end && !stream->is_compressed;
}

struct error *survey_stream(struct recording *recording, struct stream *stream, struct workers *workers,
                            struct buffer *sideband, bool may_presume)
{
    CLEANUP(free_survey) struct survey survey = {.stream = stream, .workers = workers};
    cut_into_chunks(&survey);
    walk_or_presume(&survey, stream, may_presume);
    stream->surveyed_end = join_chunks(&survey, stream);
    if (stream->presumed.count == 0)
        TRY(check_tail(recording, stream, batch_from(stream, stream->surveyed_end).records));
    if (stream->is_compressed)
        return survey_compressed(recording, stream, workers, sideband);
    vector_each (chunk, &survey.chunks)
        TRY(add_findings(recording, &chunk->findings, sideband));
    return NULL;
}
