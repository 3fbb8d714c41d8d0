/* One file's run of records. A recording has one stream, or one per thread of `perf record --threads`. */
#pragma once

#include "base/buffer.h"
#include "base/input_file.h"
#include "perfdata/record.h"

/* Whole records, to be read by one thread. */
struct batch {
    struct cursor records;
    uint64_t position; /* of the first; positions order the records of a recording that has no times */
};

/* What the headers of some records tell. */
struct findings {
    struct buffer sideband; /* the records that describe events and processes, each after its u64 position */
    uint64_t samples, lost_records, lost_samples, throttles;
    bool has_compressed, has_trace;
};

struct chunk {
    struct cursor span;         /* records that start in here belong to the chunk */
    const uint8_t *first, *end; /* of those records */
    struct findings findings;
};

struct chunks {
    VECTOR_FIELDS(struct chunk);
};

struct stream {
    struct input_file file;
    struct cursor records;
    bool is_open_ended; /* nothing states where it ends, so it may stop in the middle of a record */
    bool is_compressed;
    uint64_t position;
    VECTOR(struct batch) batches; /* found by the survey, unless it is compressed */
    const uint8_t *surveyed_end;
    struct chunks presumed; /* to hold only samples; they follow, and the scan surveys them */
};

/* The error for a stream that cannot be read on from `at`. */
MUST_USE struct error *stream_damaged(const struct stream *stream, const uint8_t *at);
