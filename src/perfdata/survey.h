/* The first pass over a stream: it hops from header to header, and never looks inside a sample. */
#pragma once

#include "base/buffer.h"
#include "perfdata/recording.h"

/* Records about processes and events may take this much; a mapping takes about 120 bytes. */
enum { MAX_SIDEBAND_SIZE = 512 << 20 };

/* Cuts the stream into batches and adds up its samples and losses. Appends a copy of each record that describes a
 * process or an event to `sideband`, after its position as a u64 in the host's byte order. */
MUST_USE struct error *survey_stream(struct recording *recording, struct stream *stream, struct workers *workers,
                                     struct buffer *sideband);
