#include "base/paths.h"

#include "base/text.h"

struct path_slot {
    struct path key;
    uint32_t number;
};

uint32_t paths_extend(struct paths *paths, uint64_t outer, struct frame frame)
{
    struct path_slot *slot = table_slot(&paths->numbers, struct path_slot, {outer, frame});
    if (slot->number == EMPTY_PATH) {
        vector_push(paths, slot->key);
        slot->number = (uint32_t)paths->count;
    }
    return slot->number;
}

uint32_t paths_add(struct paths *paths, const struct frames *frames)
{
    uint32_t path = EMPTY_PATH;
    vector_each (frame, frames)
        path = paths_extend(paths, path, *frame);
    return path;
}

uint32_t *paths_add_all(struct paths *paths, const struct paths *more, struct names *names)
{
    uint32_t *renumbered = memory_zeroed(more->count + 1, sizeof *renumbered);
    for (size_t number = 1; number <= more->count; number++) {
        struct path path = paths_at(more, number);
        if (path.frame.name)
            path.frame.name = names_intern(names, path.frame.name, strlen(path.frame.name));
        renumbered[number] = paths_extend(paths, renumbered[path.outer], path.frame);
    }
    return renumbered;
}

void paths_unfold(const struct paths *paths, uint64_t path, struct frames *frames)
{
    for (frames->count = 0; path != EMPTY_PATH; path = paths_at(paths, path).outer)
        vector_push(frames, paths_at(paths, path).frame);
    frames_reverse(frames);
}

void frames_keep_last(struct frames *frames, size_t count)
{
    if (count < frames->count) {
        memmove(frames->items, frames->items + (frames->count - count), count * sizeof *frames->items);
        frames->count = count;
    }
}

void frames_reverse(struct frames *frames)
{
    for (size_t i = 0; i < frames->count / 2; i++) {
        struct frame inner = frames->items[i];
        frames->items[i] = frames->items[frames->count - 1 - i];
        frames->items[frames->count - 1 - i] = inner;
    }
}

void paths_free(struct paths *paths)
{
    table_free(&paths->numbers);
    vector_free(paths);
}

void frames_put(struct buffer *out, const struct frame *frames, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        buffer_text(out, i > 0 ? " @ " : "");
        if (!frames[i].name) {
            buffer_text(out, "0x");
            buffer_hex(out, frames[i].location);
            continue;
        }
        text_put_on_one_line(out, frames[i].name);
        if (i + 1 < count) {
            buffer_byte(out, ':');
            location_put(out, frames[i].location);
        }
    }
}

void location_put(struct buffer *out, uint64_t location)
{
    buffer_decimal(out, location_line(location));
    if (location_discriminator(location)) {
        buffer_byte(out, '.');
        buffer_decimal(out, location_discriminator(location));
    }
}
