/* What a program built with -fmemory-profile wrote: allocation contexts as run-time addresses. */
#pragma once

#include "base/build_id.h"
#include "profile/model/memory_profile.h"

/* A segment of code in the process. */
struct raw_segment {
    uint64_t start, end, bias;
    struct build_id build_id;
};

struct raw_context {
    struct cursor addresses;               /* u64s within call instructions, innermost first, in the file */
    uint32_t first_segment, segment_count; /* of its process */
    struct memory_block *block;
};

struct raw_heap {
    uint64_t version;
    VECTOR(struct raw_segment) segments;
    size_t first_segment_count; /* of the first dump */
    VECTOR(struct raw_context) contexts;
};
