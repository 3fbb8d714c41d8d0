#include "perfdata/scan.h"

#include "perfdata/inflate.h"
#include "perfdata/script.h"
#include "perfdata/survey.h"

/* Inflating is serial, and a few threads can count all that it yields. */
enum { READERS_PER_INFLATER = 4 };

void scan_begin(struct scan *scan, const struct recording *recording, struct workers *workers)
{
    *scan = (struct scan){.recording = recording, .workers = workers};
    vector_each (stream, &recording->streams) {
        if (stream->is_compressed)
            vector_push(&scan->parts, (struct scan_part){.stream = stream, .inflater = inflater_new(stream, workers)});
    }
    for (size_t i = 0, inflaters = scan->parts.count; i < inflaters * (READERS_PER_INFLATER - 1); i++)
        vector_push(&scan->parts, scan->parts.items[i]);
    vector_each (stream, &recording->streams) {
        for (size_t i = 0; !stream->is_compressed && i < stream->batches.count; i++)
            vector_push(&scan->parts, (struct scan_part){.stream = stream, .batch = stream->batches.items[i]});
        vector_each (chunk, &stream->presumed)
            vector_push(&scan->parts, (struct scan_part){stream, .batch.records = chunk->span, .chunk = chunk});
    }
}

void scan_end(struct scan *scan)
{
    size_t inflaters = 0;
    vector_each (stream, &scan->recording->streams) {
        if (stream->is_compressed)
            inflater_free(scan->parts.items[inflaters++].inflater);
        input_file_release(&stream->file, stream->file.bytes);
    }
    vector_free(&scan->parts);
}

struct sample_reader scan_open_part(struct scan *scan, size_t index)
{
    const struct scan_part *part = &scan->parts.items[index];
    if (part->inflater || scan->is_in_vain)
        return (struct sample_reader){.scan = scan, .part = part, .batch.records = cursor_over((struct bytes){0})};
    if (!part->chunk)
        input_file_prefetch(cursor_rest(part->batch.records));
    return (struct sample_reader){scan, part, part->chunk ? survey_begin_chunk(part->stream, part->chunk) : part->batch,
                                  .limit = part->batch.records.end};
}

static bool refill(struct sample_reader *reader)
{
    if (!reader->part->inflater)
        return false;
    reader->error = inflater_next(reader->part->inflater, &reader->inflated, &reader->batch);
    reader->limit = reader->batch.records.end;
    return !reader->error && cursor_left(&reader->batch.records) > 0;
}

static bool next_in_text(struct sample_reader *reader, struct sample *sample)
{
    for (;;) {
        enum script_result result =
            script_next_sample(sample, &reader->batch, reader->scan->recording, &reader->converted);
        if (result == SCRIPT_DAMAGED)
            reader->scan->damaged_samples++;
        else if (result == SCRIPT_END || sample->repeats > 0)
            return result == SCRIPT_SAMPLE;
    }
}

bool scan_next_sample(struct sample_reader *reader, struct sample *sample)
{
    const struct recording *recording = reader->scan->recording;
    if (recording->is_text)
        return next_in_text(reader, sample);
    struct batch *batch = &reader->batch;
    do {
        while (cursor_left(&batch->records) > 0 && batch->records.at < reader->limit) {
            const uint8_t *start = batch->records.at;
            struct record record;
            if (!record_next(&batch->records, &record))
                break;
            uint64_t position = batch->position;
            batch->position += (uint64_t)(batch->records.at - start);
            if (record.type != RECORD_SAMPLE) {
                if (reader->part->chunk && !survey_note(&reader->part->chunk->findings, &record, position))
                    reader->scan->is_in_vain = true;
                continue;
            }
            reader->samples++;
            sample->pid = recording->first_pid;
            if (sample_parse(sample, &recording->events, &record, &reader->converted)) {
                sample->time = recording->has_times ? sample->time : position;
                return true;
            }
            reader->scan->damaged_samples++;
        }
    } while (refill(reader));
    return false;
}

struct error *scan_close_part(struct sample_reader *reader)
{
    const struct scan_part *part = reader->part;
    if (part->chunk) {
        part->chunk->end = reader->batch.records.at;
        part->chunk->findings.samples = reader->samples;
    }
    if (!part->inflater) {
        input_file_release(&part->stream->file, cursor_rest(part->batch.records));
        reader->scan->workers->bytes_read += cursor_left(&part->batch.records);
    }
    vector_free(&reader->inflated);
    vector_free(&reader->converted);
    return reader->error;
}
