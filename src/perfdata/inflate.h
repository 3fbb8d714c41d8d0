/* Reads a stream that `perf record -z` wrote, a batch at a time and in bounded memory. */
#pragma once

#include "base/buffer.h"
#include "base/parallel.h"
#include "perfdata/stream.h"

struct inflater;

struct inflater *inflater_new(const struct stream *stream, struct workers *workers);
/* The next batch, which is empty at the end. It lies in the file or in `space`. Threads may share an inflater. */
MUST_USE struct error *inflater_next(struct inflater *inflater, struct buffer *space, struct batch *batch);
/* Whether the stream, read to its end, stopped in the middle of a compressed record. */
bool inflater_was_cut(const struct inflater *inflater);
void inflater_free(struct inflater *inflater);
