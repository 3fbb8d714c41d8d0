#include "base/compression.h"

#include <libdeflate.h>
#include <zstd.h>

bool zlib_inflate(struct bytes packed, void *plain, size_t size)
{
    struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
    if (!decompressor)
        memory_exhausted();
    enum libdeflate_result result =
        libdeflate_zlib_decompress(decompressor, packed.data, packed.size, plain, size, NULL);
    libdeflate_free_decompressor(decompressor);
    return result == LIBDEFLATE_SUCCESS;
}

bool zstd_inflate(struct bytes packed, void *plain, size_t size)
{
    return ZSTD_decompress(plain, size, packed.data, packed.size) == size;
}

void zlib_deflate(struct buffer *out, struct bytes plain)
{
    enum { LEVEL = 6 };
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(LEVEL);
    if (!compressor)
        memory_exhausted();
    size_t bound = libdeflate_zlib_compress_bound(compressor, plain.size);
    vector_reserve(out, bound);
    out->count += libdeflate_zlib_compress(compressor, plain.data, plain.size, out->items + out->count, bound);
    libdeflate_free_compressor(compressor);
}

uint32_t zlib_checksum(struct bytes bytes)
{
    return libdeflate_crc32(0, bytes.data, bytes.size);
}

const char *zstd_stream_read(struct zstd_stream *stream, struct buffer *out, size_t limit)
{
    if (!stream->decoder)
        stream->decoder = ZSTD_createDCtx();
    if (!stream->decoder)
        memory_exhausted();
    vector_reserve(out, limit - out->count);
    ZSTD_outBuffer output = {out->items, limit, out->count};
    ZSTD_inBuffer input = {stream->input.at, cursor_left(&stream->input), 0};
    size_t status = ZSTD_decompressStream(stream->decoder, &output, &input);
    cursor_skip(&stream->input, input.pos);
    out->count = output.pos;
    stream->may_hold_output = output.pos == limit;
    return ZSTD_isError(status) ? ZSTD_getErrorName(status) : NULL;
}

void zstd_stream_free(struct zstd_stream *stream)
{
    ZSTD_freeDCtx(stream->decoder);
}
