#include "perfdata/sample.h"

enum { READ_TIME_ENABLED = 1, READ_TIME_RUNNING = 2, READ_ID = 4, READ_GROUP = 8, READ_LOST = 16 };

static void skip_counter_values(struct cursor *body, uint64_t format)
{
    uint64_t count = format & READ_GROUP ? cursor_u64(body) : 1;
    cursor_skip(body, 8 * (uint64_t)__builtin_popcountll(format & (READ_TIME_ENABLED | READ_TIME_RUNNING)));
    cursor_take_array(body, count, 8 + 8 * (size_t)__builtin_popcountll(format & (READ_ID | READ_LOST)));
}

/* The flags are bit fields, which big-endian compilers lay out from the top. */
static const uint8_t *convert_branches(struct cursor entries, struct buffer *space)
{
    space->count = 0;
    while (cursor_left(&entries) > 0) {
        buffer_u64(space, cursor_u64(&entries));
        buffer_u64(space, cursor_u64(&entries));
        uint64_t flags = cursor_u64(&entries);
        buffer_u64(space, flags >> 63 | (flags >> 38 & 3) << 24);
    }
    return (const uint8_t *)space->items;
}

bool sample_parse(struct sample *sample, const struct events *events, const struct record *record, struct buffer *space)
{
    /* Field by field: a wider load of what was just stored would stall the CPU. */
    struct cursor body = {record->body.at, record->body.end, record->body.big_endian, false};
    const struct event *event = events->count == 1 ? events->items : events_of_sample(events, record->body);
    if (!event)
        return false;
    uint64_t fields = event->fields;
    sample->event = event;
    sample->repeats = 1;
    sample->is_unowned = false;
    sample->mode = record_mode(record);
    cursor_skip(&body, fields & FIELD_IDENTIFIER ? 8 : 0);
    sample->ip = fields & FIELD_IP ? cursor_u64(&body) : 0;
    if (fields & FIELD_TID) {
        sample->pid = cursor_u32(&body);
        cursor_skip(&body, 4);
    }
    sample->time = fields & FIELD_TIME ? cursor_u64(&body) : 0;
    sample->data_address = fields & FIELD_ADDR ? cursor_u64(&body) : 0;
    cursor_skip(&body,
                (fields & FIELD_ID ? 8U : 0) + (fields & FIELD_STREAM_ID ? 8U : 0) + (fields & FIELD_CPU ? 8U : 0));
    sample->period = (fields & FIELD_PERIOD ? cursor_u64(&body) : event->period) ?: 1;
    if (fields & FIELD_READ)
        skip_counter_values(&body, event->read_format);
    sample->callchain = cursor_take_array(&body, fields & FIELD_CALLCHAIN ? cursor_u64(&body) : 0, 8);
    if (fields & FIELD_RAW)
        cursor_skip(&body, cursor_u32(&body));
    sample->branches.count = 0;
    if (fields & FIELD_BRANCH_STACK) {
        uint64_t count = cursor_u64(&body);
        cursor_skip(&body, event->has_branch_index ? 8 : 0);
        struct cursor entries = cursor_take_array(&body, count, sizeof(struct branch_entry));
        sample->branches =
            (struct branch_stack){body.big_endian ? convert_branches(entries, space) : entries.at, count};
    }
    /* A profile needs nothing further on, so fields that future kernels add do no harm. */
    return !body.failed;
}
