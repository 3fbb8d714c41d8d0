#include "base/arena.h"

enum { FIRST_BLOCK_SIZE = 2 << 10, SMALL_BLOCK_SIZE = 128 << 10, LARGEST_BLOCK_SIZE = 2 << 20 };

struct arena_block {
    struct arena_block *older;
};

void *arena_allocate(struct arena *arena, size_t size)
{
    size = roundup(size, 8UL);
    if (!arena->next || size > arena->left) {
        arena->block_size =
            MIN(MAX(arena->block_size * (arena->block_size < SMALL_BLOCK_SIZE ? 4 : 16), FIRST_BLOCK_SIZE),
                LARGEST_BLOCK_SIZE);
        arena->left = MAX(size, arena->block_size - sizeof(struct arena_block));
        struct arena_block *block = memory_aligned(sizeof *block + arena->left);
        block->older = arena->blocks;
        arena->blocks = block;
        arena->next = (char *)(block + 1);
    }
    void *memory = arena->next;
    arena->next += size;
    arena->left -= size;
    return memory;
}

void *arena_copy(struct arena *arena, const void *bytes, size_t size)
{
    void *copy = arena_allocate(arena, size);
    return size ? memcpy(copy, bytes, size) : copy;
}

char *arena_string(struct arena *arena, const char *text, size_t length)
{
    return memcpy(arena_allocate(arena, length + 1), text, length);
}

void arena_adopt(struct arena *arena, struct arena *donor)
{
    struct arena_block **oldest = &donor->blocks;
    while (*oldest)
        oldest = &(*oldest)->older;
    *oldest = arena->blocks;
    arena->blocks = donor->blocks;
    *donor = (struct arena){0};
}

void arena_free(struct arena *arena)
{
    for (struct arena_block *block = arena->blocks, *older; block; block = older) {
        older = block->older;
        free(block);
    }
    *arena = (struct arena){0};
}

static size_t capacity_for(size_t count)
{
    return count <= 1 ? count : (size_t)1 << (64 - __builtin_clzll(count - 1));
}

static void **outgrown_of_size(struct arena *arena, size_t size)
{
    bool has_list = powerof2(size) && size >= sizeof(void *) && size < (size_t)1 << COUNT_OF(arena->outgrown);
    return has_list ? &arena->outgrown[__builtin_ctzll(size)] : NULL;
}

void *arena_make_room(struct arena *arena, void *items, size_t count, size_t new_count, size_t item_size)
{
    if (new_count <= capacity_for(count))
        return items;
    void **reusable = outgrown_of_size(arena, capacity_for(new_count) * item_size), *grown;
    if (reusable && *reusable) {
        grown = *reusable;
        *reusable = *(void **)grown;
    } else {
        grown = arena_allocate(arena, capacity_for(new_count) * item_size);
    }
    if (count == 0)
        return grown;
    memcpy(grown, items, count * item_size);
    reusable = outgrown_of_size(arena, capacity_for(count) * item_size);
    if (reusable) {
        *(void **)items = *reusable;
        *reusable = items;
    }
    return grown;
}

void *arena_open_gap(struct arena *arena, void *items, size_t count, size_t index, size_t item_size)
{
    char *grown = arena_make_room(arena, items, count, count + 1, item_size);
    if (index < count)
        memmove(grown + (index + 1) * item_size, grown + index * item_size, (count - index) * item_size);
    return grown;
}
