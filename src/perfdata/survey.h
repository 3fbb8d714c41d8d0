/* The first pass over a recording: it hops from header to header, and sets aside all that is not a sample.
 *
 * Most recordings of one process have nothing to set aside after their start. So if the start ends quietly, the rest
 * can be presumed to hold only samples, and be surveyed in the same pass that counts them.
 */
#pragma once

#include "perfdata/recording.h"

/* Records about processes and events may take this much; a mapping takes about 120 bytes. */
enum { MAX_SIDEBAND_SIZE = 512 << 20 };

/* Cuts the stream into batches, adds up its samples and losses, and appends what it sets aside to `sideband`. */
MUST_USE struct error *survey_stream(struct recording *recording, struct stream *stream, struct workers *workers,
                                     struct buffer *sideband, bool may_presume);

/* For a presumed chunk: guesses its first record. The batch runs on to the end of the stream. */
struct batch survey_begin_chunk(const struct stream *stream, struct chunk *chunk);
/* Notes a record that is no sample. Returns whether the findings are still as presumed. */
bool survey_note(struct findings *findings, const struct record *record, uint64_t position);
/* Once all presumed chunks have their ends: whether they were as presumed. If so, adds their losses. */
bool survey_confirm(struct recording *recording, const struct stream *stream);
