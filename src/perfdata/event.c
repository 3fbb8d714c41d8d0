#include "perfdata/event.h"

#include "perfdata/event_name.h"

enum { ATTR_SIZE = 4, ATTR_CONFIG = 8, ATTR_PERIOD = 16, ATTR_FIELDS = 24, ATTR_READ_FORMAT = 32, ATTR_FLAGS = 40 };
enum { ATTR_BRANCH_FILTER = 72, ATTR_OLDEST_SIZE = 64 };
enum { FLAG_FREQUENCY = 10, FLAG_SAMPLE_ID_ALL = 18, FLAG_NO_USER_CHAINS = 22, FLAG_DEFERRED_CHAINS = 38 };
enum {
    FILTER_ANY = 1 << 3,
    FILTER_CALL_STACK = 1 << 11,
    FILTER_HW_INDEX = 1 << 17,
    /* any_call, any_ret, ind_call, abort_tx; cond; ind_jmp, call */
    FILTER_BY_KIND = 0xf << 4 | 1 << 10 | 3 << 12,
};

struct id_slot {
    uint64_t key;
    size_t index;
};

/* Big-endian compilers lay out bit fields from the top. */
static bool attr_flag(struct cursor attr, unsigned bit)
{
    return cursor_u64_at(attr, ATTR_FLAGS) >> (attr.big_endian ? 63 - bit : bit) & 1;
}

static enum branch_log branch_log(uint64_t fields, uint64_t filter)
{
    if (!(fields & FIELD_BRANCH_STACK))
        return BRANCHES_NONE;
    if (filter & FILTER_CALL_STACK)
        return BRANCHES_OPEN_CALLS;
    /* Stacks that perf inject made from a trace name no kind at all, and are complete. */
    return (filter & FILTER_ANY) || !(filter & FILTER_BY_KIND) ? BRANCHES_ALL : BRANCHES_FILTERED;
}

struct error *events_add(struct events *events, struct cursor attr, struct cursor ids, const char *path)
{
    if (events->count == MAX_EVENTS)
        return error_hint(error_new(path, "has more than %d events, which is pgen's limit", MAX_EVENTS),
                          "record only the event to profile with: perf record -e EVENT");
    size_t size = cursor_u32_at(attr, ATTR_SIZE) ?: ATTR_OLDEST_SIZE;
    attr = cursor_take(&attr, MIN(size, cursor_left(&attr))); /* fields that an older perf lacks read as zero */
    uint64_t filter = cursor_u64_at(attr, ATTR_BRANCH_FILTER);
    struct event event = {
        .type = cursor_u32_at(attr, 0),
        .config = cursor_u64_at(attr, ATTR_CONFIG),
        .period = attr_flag(attr, FLAG_FREQUENCY) ? 1 : cursor_u64_at(attr, ATTR_PERIOD),
        .fields = cursor_u64_at(attr, ATTR_FIELDS),
        .read_format = cursor_u64_at(attr, ATTR_READ_FORMAT),
        .has_branch_index = filter & FILTER_HW_INDEX,
        .has_trailer = attr_flag(attr, FLAG_SAMPLE_ID_ALL),
    };
    event.has_user_chains = (event.fields & FIELD_CALLCHAIN) &&
                            (!attr_flag(attr, FLAG_NO_USER_CHAINS) || attr_flag(attr, FLAG_DEFERRED_CHAINS));
    event.branches = branch_log(event.fields, filter);
    events_rename(events, &event, event_default_name(&event).text);
    vector_push(events, event);
    while (cursor_left(&ids) >= 8)
        events_add_id(events, cursor_u64(&ids), events->count - 1);
    return NULL;
}

void events_add_id(struct events *events, uint64_t id, uint64_t index)
{
    if (index < events->count)
        table_slot(&events->by_id, struct id_slot, id)->index = index;
}

void events_rename(struct events *events, struct event *event, const char *name)
{
    if (event && *name)
        event->name = arena_string(&events->names, name, strlen(name));
}

struct event *events_find(const struct events *events, uint64_t id)
{
    const struct id_slot *slot = table_find(&events->by_id, struct id_slot, id);
    return slot ? &events->items[slot->index] : NULL;
}

void events_free(struct events *events)
{
    table_free(&events->by_id);
    arena_free(&events->names);
    vector_free(events);
}

/* The bytes taken by those of `fields` that the event has. */
static size_t size_of(const struct event *event, uint64_t fields)
{
    return 8 * (size_t)__builtin_popcountll(event->fields & fields);
}

/* perf sees to it that the id is in the same place for all events, so the first one tells where. */
const struct event *events_of_sample(const struct events *events, struct cursor body)
{
    const struct event *first = events->items;
    if (events->count <= 1 || !(first->fields & (FIELD_IDENTIFIER | FIELD_ID)))
        return first;
    size_t offset =
        first->fields & FIELD_IDENTIFIER ? 0 : size_of(first, FIELD_IP | FIELD_TID | FIELD_TIME | FIELD_ADDR);
    uint64_t id = cursor_u64_at(body, offset);
    return events_find(events, id) ?: (id == 0 ? first : NULL);
}

static uint64_t word_before_end(struct cursor body, size_t distance)
{
    return cursor_u64_at(body, cursor_left(&body) - distance - 8);
}

/* The trailer is TID, TIME, ID, STREAM_ID, CPU, IDENTIFIER. Names are padded in several ways, so count from the end. */
uint64_t events_trailer_time(const struct events *events, struct cursor body)
{
    const struct event *event = events->items;
    if (event->fields & (FIELD_IDENTIFIER | FIELD_ID)) {
        size_t distance = event->fields & FIELD_IDENTIFIER ? 0 : size_of(event, FIELD_STREAM_ID | FIELD_CPU);
        event = events_find(events, word_before_end(body, distance)) ?: event;
    }
    return word_before_end(body, size_of(event, FIELD_ID | FIELD_STREAM_ID | FIELD_CPU | FIELD_IDENTIFIER));
}
