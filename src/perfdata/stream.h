/* One file's run of records. A recording has one stream, or one per thread of `perf record --threads`. */
#pragma once

#include "base/input_file.h"
#include "perfdata/record.h"

/* Whole records, to be read by one thread. */
struct batch {
    struct cursor records;
    uint64_t position; /* of the first; positions order the records of a recording that has no times */
};

struct stream {
    struct input_file file;
    struct cursor records;
    bool is_open_ended; /* nothing states where it ends, so it may stop in the middle of a record */
    bool is_compressed;
    uint64_t position;
    VECTOR(struct batch) batches; /* found by the survey, unless it is compressed */
};

/* The error for a stream that cannot be read on from `at`. */
MUST_USE struct error *stream_damaged(const struct stream *stream, const uint8_t *at);
