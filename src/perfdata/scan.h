/* The second pass over a recording: its samples, shared out among threads.
 *
 * A scan has parts, each to be read by one thread:
 *
 *     struct sample_reader reader = scan_open_part(scan, index);
 *     while (scan_next_sample(&reader, &sample)) ...
 *     return scan_close_part(&reader);
 */
#pragma once

#include "perfdata/recording.h"
#include "perfdata/sample.h"

struct scan_part {
    const struct stream *stream;
    struct batch batch;        /* of a plain stream */
    struct chunk *chunk;       /* of its presumed rest */
    struct inflater *inflater; /* of a compressed one, which all its parts drain together */
};

struct scan {
    const struct recording *recording;
    struct workers *workers;
    VECTOR(struct scan_part) parts;
    _Atomic uint64_t damaged_samples;
    atomic_bool is_in_vain; /* a chunk was not as presumed */
};

struct sample_reader {
    struct scan *scan;
    const struct scan_part *part;
    struct batch batch;
    const uint8_t *limit; /* of where its records start */
    uint64_t samples;
    struct buffer inflated, converted;
    struct error *error;
};

void scan_begin(struct scan *scan, const struct recording *recording, struct workers *workers);
void scan_end(struct scan *scan);

struct sample_reader scan_open_part(struct scan *scan, size_t index);
/* The sample is valid until the next call. */
bool scan_next_sample(struct sample_reader *reader, struct sample *sample);
MUST_USE struct error *scan_close_part(struct sample_reader *reader);
