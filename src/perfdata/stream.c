#include "perfdata/stream.h"

struct error *stream_damaged(const struct stream *stream, const uint8_t *at)
{
    struct error *error =
        error_new(stream->file.path, "is damaged: no valid record at offset %td", at - stream->file.bytes.data);
    return error_hint(error, "copy it again, in binary mode, or record again");
}
