/* Memory that is handed out piece by piece and freed all at once. A zeroed arena is empty. One thread at a time. */
#pragma once

#include "base/vector.h"

struct arena {
    struct arena_block *blocks;
    char *next;
    size_t left, block_size;
    void *outgrown[16]; /* the old space of lists, linked, by the logarithm of its size */
};

/* Zeroed, and aligned to 8 bytes. */
__attribute__((returns_nonnull)) void *arena_allocate(struct arena *arena, size_t size);
__attribute__((returns_nonnull)) void *arena_copy(struct arena *arena, const void *bytes, size_t size);
/* Copies `length` bytes and adds a NUL. */
__attribute__((returns_nonnull)) char *arena_string(struct arena *arena, const char *text, size_t length);
/* Makes `arena` the owner of all that `donor` handed out, and empties `donor`. */
void arena_adopt(struct arena *arena, struct arena *donor);
void arena_free(struct arena *arena);

#define arena_new(arena, type) ((type *)arena_allocate(arena, sizeof(type)))

/* A small array that grows inside an arena. Its capacity is its count, rounded up to a power of two.
 * When it grows it moves, and its old space is used again. */
#define ARENA_LIST(type) \
    struct { \
        typeof(type) *items; \
        size_t count; \
    }

void *arena_open_gap(struct arena *arena, void *items, size_t count, size_t index, size_t item_size);

/* Room for `new_count` items, with the first `count` as they were. */
void *arena_make_room(struct arena *arena, void *items, size_t count, size_t new_count, size_t item_size);

#define arena_list_insert(arena, list, index, ...) \
    do { \
        size_t index_ = (index); \
        (list)->items = (typeof((list)->items))arena_open_gap(arena, (void *)(list)->items, (list)->count++, index_, \
                                                              sizeof *(list)->items); \
        (list)->items[index_] = __VA_ARGS__; \
    } while (0)

#define arena_list_remove(list, index) \
    ((list)->count--, memmove((void *)&(list)->items[index], (void *)&(list)->items[(index) + 1], \
                              ((list)->count - (index)) * sizeof *(list)->items))
