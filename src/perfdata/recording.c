#include "perfdata/recording.h"

#include "perfdata/address_space.h"
#include "perfdata/container.h"
#include "perfdata/feature.h"
#include "perfdata/script.h"
#include "perfdata/sideband.h"
#include "perfdata/survey.h"

bool recording_recognizes(const struct input_file *file)
{
    return container_recognizes(file) || script_recognizes(file);
}

static struct error *read_binary(struct recording *recording, struct input_file *file, struct workers *workers,
                                 enum haste haste)
{
    bool may_presume = haste == MAY_PRESUME && !S_ISDIR(file->status.st_mode);
    TRY(container_open(recording, file));
    AUTO_VECTOR struct buffer sideband = {0};
    vector_each (stream, &recording->streams)
        TRY(survey_stream(recording, stream, workers, &sideband,
                          may_presume && recording->streams.count == 1 && !recording->losses.is_cut_short));
    TRY(sideband_read(recording, &sideband));
    if (recording->is_from_perf_stat && recording->sample_count == 0)
        return error_hint(error_new(recording->path, "holds the totals of `perf stat record`, not samples"),
                          "record with: perf record ./PROGRAM");
    feature_apply_build_ids(recording);
    address_space_build(recording);
    return NULL;
}

struct error *recording_open(struct recording *recording, struct input_file *file, struct workers *workers,
                             enum haste haste)
{
    *recording = (struct recording){0};
    recording->path = names_intern(&recording->strings, file->path, strlen(file->path));
    return container_recognizes(file) ? read_binary(recording, file, workers, haste)
                                      : script_open(recording, file, workers);
}

bool recording_is_presumed(const struct recording *recording)
{
    return recording->streams.count > 0 && recording->streams.items->presumed.count > 0;
}

struct error *recording_confirm(struct recording *recording)
{
    if (!recording_is_presumed(recording) || survey_confirm(recording, recording->streams.items))
        return NULL;
    return error_new(recording->path, "is not as its start suggests");
}

struct error *recording_reopen(struct recording *recording, struct workers *workers)
{
    CLEANUP(input_file_close) struct input_file file = recording->streams.items->file;
    recording->streams.items->file = (struct input_file){0};
    recording_close(recording);
    workers->bytes_total += 2 * file.bytes.size;
    return recording_open(recording, &file, workers, SURVEYS_ALL);
}

void recording_close(struct recording *recording)
{
    vector_each (stream, &recording->streams) {
        input_file_close(&stream->file);
        vector_free(&stream->batches);
        vector_each (chunk, &stream->presumed)
            vector_free(&chunk->findings.sideband);
        vector_free(&stream->presumed);
    }
    vector_free(&recording->streams);
    events_free(&recording->events);
    vector_free(&recording->objects);
    vector_free(&recording->changes);
    timeline_free(&recording->mappings);
    timeline_free(&recording->owners);
    table_free(&recording->object_indexes);
    table_free(&recording->deferred_chains);
    names_free(&recording->strings);
    table_free(&recording->stated_build_ids);
}
