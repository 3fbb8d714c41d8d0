/* zlib and zstd. */
#pragma once

#include "base/buffer.h"
#include "base/cursor.h"

/* Whether `packed` inflates to exactly `size` bytes, which go to `plain`. */
bool zlib_inflate(struct bytes packed, void *plain, size_t size);
bool zstd_inflate(struct bytes packed, void *plain, size_t size);
void zlib_deflate(struct buffer *out, struct bytes plain);
uint32_t zlib_checksum(struct bytes bytes);

/* A zstd stream that arrives in pieces. Zeroed, it is at its start. */
struct zstd_stream {
    void *decoder;
    struct cursor input; /* to be replaced only when the stream is not pending */
    bool may_hold_output;
};

static inline bool zstd_stream_is_pending(const struct zstd_stream *stream)
{
    return stream->may_hold_output || cursor_left(&stream->input) > 0;
}

/* Appends to `out` until it has `limit` bytes. Returns NULL, or what is wrong with the input. */
const char *zstd_stream_read(struct zstd_stream *stream, struct buffer *out, size_t limit);
void zstd_stream_free(struct zstd_stream *stream);
