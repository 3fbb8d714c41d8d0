/* The framing of records.
 *
 * The data of a perf.data file is a run of records, each starting with u32 type, u16 misc, u16 size. The size includes
 * this header, and neither it nor a record's address need be aligned. Types below 64 come from the kernel (Linux,
 * include/uapi/linux/perf_event.h), the others from perf (tools/lib/perf/include/perf/event.h) or from simpleperf.
 */
#pragma once

#include "base/cursor.h"
#include "base/memory.h"

enum record_type {
    RECORD_MMAP = 1,
    RECORD_LOST = 2,
    RECORD_COMM = 3,
    RECORD_THROTTLE = 5,
    RECORD_FORK = 7,
    RECORD_SAMPLE = 9,
    RECORD_MMAP2 = 10,
    RECORD_LOST_SAMPLES = 13,
    RECORD_CALLCHAIN_DEFERRED = 22,
    RECORD_ATTR = 64,
    RECORD_TRACING_DATA = 66,
    RECORD_BUILD_ID = 67,
    RECORD_AUXTRACE_INFO = 70,
    RECORD_AUXTRACE = 71,
    RECORD_EVENT_UPDATE = 78,
    RECORD_FEATURE = 80,
    RECORD_COMPRESSED = 81,
    RECORD_COMPRESSED2 = 83,
    RECORD_FIRST_OF_SIMPLEPERF = 32768,
    RECORD_SIMPLEPERF_EVENT_IDS = 32774,
};

enum { RECORD_HEADER_SIZE = 8, RECORD_MAX_SIZE = 1 << 16 };

/* The low bits of `misc`. */
enum cpu_mode { MODE_UNKNOWN, MODE_KERNEL, MODE_USER, MODE_HYPERVISOR, MODE_GUEST_KERNEL, MODE_GUEST_USER };

struct record {
    uint32_t type;
    uint16_t misc;
    struct cursor body;
};

static inline enum cpu_mode record_mode(const struct record *record)
{
    return (enum cpu_mode)(record->misc & 7);
}

static inline bool record_is_compressed(const struct record *record)
{
    return record->type == RECORD_COMPRESSED || record->type == RECORD_COMPRESSED2;
}

/* Steps over one record. Returns false, and stays put, if no whole record starts here. */
static inline __attribute__((always_inline)) bool record_next(struct cursor *records, struct record *record)
{
    enum { PREFETCH_DISTANCE = 8 };
    struct cursor cursor = *records;
    record->type = cursor_u32(&cursor);
    record->misc = cursor_u16(&cursor);
    uint64_t size = cursor_u16(&cursor);
    if (record->type >= RECORD_FIRST_OF_SIMPLEPERF)
        size |= (uint64_t)record->misc << 16;
    /* Neighbours tend to be of one size, and without this guess each header is a cache miss. */
    memory_prefetch(records->at, PREFETCH_DISTANCE * size);
    record->body = cursor_take(&cursor, size - RECORD_HEADER_SIZE);
    /* Two kinds are followed by a payload that their size leaves out. */
    if (record->type == RECORD_AUXTRACE)
        cursor_skip(&cursor, cursor_u64_at(record->body, 0));
    else if (record->type == RECORD_TRACING_DATA)
        cursor_skip(&cursor, (cursor_u32_at(record->body, 0) + UINT64_C(7)) / 8 * 8);
    if (cursor.failed)
        return false;
    records->at = cursor.at;
    return true;
}
