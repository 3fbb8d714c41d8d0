#include "perfdata/sideband.h"

#include <sys/mman.h>
#include <sys/sysmacros.h>

#include "base/sort.h"
#include "perfdata/callchain.h"
#include "perfdata/feature.h"
#include "perfdata/object.h"

/* The bits of `misc`, whose meaning depends on the type of record. */
enum {
    MMAP_TIMED_OUT = 1 << 12,
    MMAP_IS_DATA = 1 << 13,
    MMAP_HAS_BUILD_ID = 1 << 14,
    COMM_IS_EXEC = 1 << 13,
    FORK_IS_MADE_UP = 1 << 13,
};

/* The first two fields are a pid and its parent's in a FORK, and a pid and a thread in a COMM. */
bool sideband_is_about_a_thread(const struct record *record)
{
    bool are_equal = cursor_u32_at(record->body, 0) == cursor_u32_at(record->body, 4);
    return record->type == RECORD_FORK ? are_equal
                                       : record->type == RECORD_COMM && !(record->misc & COMM_IS_EXEC) && !are_equal;
}

static bool next_kept(const struct recording *recording, struct cursor *kept, struct record *record, uint64_t *position)
{
    kept->big_endian = false;
    *position = cursor_u64(kept);
    kept->big_endian = recording->streams.items[0].records.big_endian;
    return record_next(kept, record);
}

static struct error *read_description(struct recording *recording, const struct record *record)
{
    enum { OLDEST_ATTR_SIZE = 64, UPDATE_NAME = 2 };
    struct events *events = &recording->events;
    struct cursor body = record->body;
    if (record->type == RECORD_ATTR) {
        struct cursor ids = cursor_ahead(body, cursor_u32_at(body, 4) ?: OLDEST_ATTR_SIZE);
        return events_add(events, body, ids, recording->path);
    }
    if (record->type == RECORD_FEATURE) {
        feature_read(recording, cursor_u64_at(body, 0), cursor_ahead(body, 8));
    } else if (record->type == RECORD_CALLCHAIN_DEFERRED) {
        callchain_add_deferred(recording, body);
    } else if (record->type == RECORD_BUILD_ID) {
        feature_read_build_id(recording, record);
    } else if (record->type == RECORD_EVENT_UPDATE && cursor_u64(&body) == UPDATE_NAME) {
        struct event *event = events_find(events, cursor_u64(&body));
        events_rename(events, event, cursor_string(&body));
    } else if (record->type == RECORD_AUXTRACE_INFO && recording->raw_trace) {
        uint32_t kind = cursor_u32(&body);
        recording->raw_trace = kind > TRACE_NONE && kind < TRACE_OTHER ? (enum trace_kind)kind : TRACE_OTHER;
    } else if (record->type == RECORD_SIMPLEPERF_EVENT_IDS) {
        for (cursor_skip(&body, 8); cursor_left(&body) >= 16; cursor_skip(&body, 16))
            events_add_id(events, cursor_u64_at(body, 8), cursor_u64_at(body, 0));
    }
    return NULL;
}

/* MMAP2 adds either a build id or a device and an inode. */
static void read_identity(struct object *object, struct cursor identity, bool has_build_id)
{
    if (has_build_id) {
        size_t size = cursor_u8(&identity);
        object->build_id = build_id_from(cursor_rest(cursor_slice(identity, 3, MIN(size, BUILD_ID_PERF_SIZE))));
    } else {
        object->device = makedev(cursor_u32_at(identity, 0), cursor_u32_at(identity, 4));
        object->inode = cursor_u64_at(identity, 8);
    }
}

static struct change read_mapping(struct recording *recording, const struct record *record)
{
    enum { IDENTITY_SIZE = 24, FLAG_HUGETLB = 0x40000 };
    struct cursor body = record->body;
    struct change change = {.kind = CHANGE_MAP, .pid = cursor_u32(&body)};
    cursor_skip(&body, 4);
    change.start = cursor_u64(&body);
    if (__builtin_add_overflow(change.start, cursor_u64(&body), &change.end))
        change.end = UINT64_MAX;
    change.offset = cursor_u64(&body);
    bool is_mmap2 = record->type == RECORD_MMAP2;
    struct cursor identity = cursor_take(&body, is_mmap2 ? IDENTITY_SIZE : 0);
    uint32_t protection = is_mmap2 ? cursor_u32(&body) : 0, flags = is_mmap2 ? cursor_u32(&body) : 0;
    const char *name = cursor_string(&body);

    recording->losses.has_missing_mappings |= (record->misc & MMAP_TIMED_OUT) != 0;
    bool is_data = (record->misc & MMAP_IS_DATA) || (protection && !(protection & PROT_EXEC));
    if (body.failed || is_data || record_mode(record) >= MODE_GUEST_KERNEL)
        return (struct change){0};
    if (record_mode(record) == MODE_KERNEL)
        change.pid = KERNEL_PID;
    struct object object = object_from_name(recording, name, change.pid == KERNEL_PID);
    read_identity(&object, identity, is_mmap2 && (record->misc & MMAP_HAS_BUILD_ID));
    if (object.kind == OBJECT_FILE && (flags & FLAG_HUGETLB) && !object.build_id.size)
        object.kind = OBJECT_ANONYMOUS;
    object_add_mapping(recording, &change, object);
    return change;
}

static struct change read_command(struct recording *recording, const struct record *record)
{
    struct cursor body = record->body;
    uint32_t pid = cursor_u32(&body);
    cursor_skip(&body, 4);
    const char *command = cursor_string(&body);
    bool is_exec = record->misc & COMM_IS_EXEC;
    if (body.failed)
        return (struct change){0};
    return (struct change){.kind = is_exec ? CHANGE_EXEC : CHANGE_RENAME,
                           .pid = pid,
                           .command = names_intern(&recording->strings, command, strlen(command))};
}

/* perf lists the mappings of a process that was already running. */
static struct change read_fork(const struct record *record)
{
    struct cursor body = record->body;
    uint32_t pid = cursor_u32(&body), parent = cursor_u32(&body);
    if (body.failed || (record->misc & FORK_IS_MADE_UP))
        return (struct change){0};
    return (struct change){.kind = CHANGE_FORK, .pid = pid, .parent = parent};
}

static struct change read_change(struct recording *recording, const struct record *record)
{
    switch (record->type) {
    case RECORD_MMAP:
    case RECORD_MMAP2: return read_mapping(recording, record);
    case RECORD_COMM: return read_command(recording, record);
    case RECORD_FORK: return read_fork(record);
    default: return (struct change){0};
    }
}

struct error *sideband_read(struct recording *recording, const struct buffer *sideband)
{
    struct record record;
    uint64_t position;
    for (struct cursor kept = cursor_over(buffer_contents(sideband)); next_kept(recording, &kept, &record, &position);)
        TRY(read_description(recording, &record));
    if (recording->events.count == 0)
        return error_hint(error_new(recording->path, "describes no event, so perf stopped before it began to record"),
                          "record again, and look at what perf prints");
    recording->has_times = true;
    vector_each (event, &recording->events)
        recording->has_times &= event->has_trailer && (event->fields & FIELD_TIME);

    for (struct cursor kept = cursor_over(buffer_contents(sideband));
         next_kept(recording, &kept, &record, &position);) {
        struct change change = read_change(recording, &record);
        change.time = recording->has_times ? events_trailer_time(&recording->events, record.body) : position;
        if (change.kind != CHANGE_NOTHING)
            vector_push(&recording->changes, change);
    }
    vector_sort_by(&recording->changes, time);
    return NULL;
}
