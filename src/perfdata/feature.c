#include "perfdata/feature.h"

#include "perfdata/object.h"

enum { BUILD_ID_HAS_SIZE = 1 << 15, BUILD_ID_FIELD_SIZE = 24 };

struct stated_build_id {
    uint32_t key;
    struct build_id id;
    bool is_ambiguous; /* several containers had different files at this path */
};

/* A u32 padded length, then text that ends in a NUL. */
static const char *read_string(struct recording *recording, struct cursor *payload)
{
    struct bytes text = cursor_rest(cursor_take(payload, cursor_u32(payload)));
    return names_intern(&recording->strings, (const char *)text.data, strnlen((const char *)text.data, text.size));
}

static void read_event_names(struct recording *recording, struct cursor payload)
{
    struct events *events = &recording->events;
    uint32_t count = cursor_u32(&payload), attr_size = cursor_u32(&payload);
    for (uint32_t i = 0; i < count; i++) {
        cursor_skip(&payload, attr_size);
        uint32_t id_count = cursor_u32(&payload);
        const char *name = read_string(recording, &payload);
        struct cursor ids = cursor_take_array(&payload, id_count, 8);
        if (payload.failed)
            return;
        struct event *event = id_count ? events_find(events, cursor_u64(&ids)) : NULL;
        events_rename(events, event || i >= events->count ? event : &events->items[i], name);
    }
}

void feature_read_build_id(struct recording *recording, const struct record *entry)
{
    struct cursor body = cursor_ahead(entry->body, sizeof(uint32_t));
    struct cursor id = cursor_take(&body, BUILD_ID_FIELD_SIZE);
    const char *name = cursor_string(&body);
    enum cpu_mode mode = record_mode(entry);
    if (body.failed || mode == MODE_GUEST_KERNEL || mode == MODE_GUEST_USER)
        return;
    size_t size =
        entry->misc & BUILD_ID_HAS_SIZE ? MIN(id.at[BUILD_ID_PERF_SIZE], BUILD_ID_PERF_SIZE) : BUILD_ID_PERF_SIZE;
    struct build_id build_id = build_id_from((struct bytes){id.at, size});
    const char *path = object_from_name(recording, name, mode == MODE_KERNEL).path;
    struct stated_build_id *stated = table_slot(&recording->stated_build_ids, struct stated_build_id,
                                                names_add(&recording->strings, path, strlen(path)));
    stated->is_ambiguous |= build_id_conflicts(&stated->id, &build_id);
    if (build_id.size)
        stated->id = build_id;
}

/* perf 6.12 left stray zeros between entries, so step over whatever is not an entry. */
static void read_build_ids(struct recording *recording, struct cursor table)
{
    enum { SHORTEST_BODY = 4 + BUILD_ID_FIELD_SIZE + 1 };
    while (cursor_left(&table) > 0) {
        struct cursor rest = table;
        struct record entry;
        if (record_next(&rest, &entry) && (entry.type == 0 || entry.type == RECORD_BUILD_ID) &&
            cursor_left(&entry.body) >= SHORTEST_BODY && cursor_left(&entry.body) <= (size_t)2 * PATH_MAX) {
            feature_read_build_id(recording, &entry);
            table = rest;
        } else {
            cursor_skip(&table, 1);
        }
    }
}

/* Containers have different files at one path too, but side by side, or on devices of their own. */
static void find_replaced_files(struct recording *recording)
{
    struct place_slot {
        struct place {
            const char *path;
            uint64_t device;
        } key;
        struct object *latest;
    };
    CLEANUP(table_free) struct table places = {0};
    vector_each (change, &recording->changes) {
        struct object *object = change->kind == CHANGE_MAP ? &recording->objects.items[change->object] : NULL;
        if (!object || !object->inode)
            continue;
        struct place_slot *place = table_slot(&places, struct place_slot, {object->path, object->device});
        if (place->latest && place->latest != object) /* one that comes back was never gone */
            place->latest->was_replaced = !object->was_replaced;
        object->was_replaced = false;
        place->latest = object;
    }
}

void feature_apply_build_ids(struct recording *recording)
{
    find_replaced_files(recording);
    vector_each (object, &recording->objects) {
        const struct stated_build_id *stated =
            table_find(&recording->stated_build_ids, struct stated_build_id,
                       names_find(&recording->strings, object->path, strlen(object->path)));
        if (stated && !stated->is_ambiguous && !object->build_id.size && !object->was_replaced)
            object->build_id = stated->id;
    }
}

void feature_read(struct recording *recording, uint64_t feature, struct cursor payload)
{
    switch (feature) {
    case FEATURE_BUILD_IDS: read_build_ids(recording, payload); break;
    case FEATURE_HOST: recording->host = read_string(recording, &payload); break;
    case FEATURE_PERF_VERSION: recording->perf_version = read_string(recording, &payload); break;
    case FEATURE_ARCHITECTURE: recording->architecture = read_string(recording, &payload); break;
    case FEATURE_CPU: recording->cpu = read_string(recording, &payload); break;
    case FEATURE_EVENT_NAMES: read_event_names(recording, payload); break;
    case FEATURE_STAT: recording->is_from_perf_stat = true; break;
    default: break;
    }
}
