#include "base/arena.h"

enum { FIRST_BLOCK_SIZE = 16 << 10, LARGEST_BLOCK_SIZE = 4 << 20 };

struct arena_block {
    struct arena_block *older;
};

void *arena_allocate(struct arena *arena, size_t size)
{
    size = roundup(size, 8UL);
    if (!arena->next || size > arena->left) {
        arena->block_size = MIN(MAX(arena->block_size * 4, FIRST_BLOCK_SIZE), LARGEST_BLOCK_SIZE);
        arena->left = MAX(size, arena->block_size);
        struct arena_block *block = memory_zeroed(1, sizeof *block + arena->left);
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

void *arena_open_gap(struct arena *arena, void *items, size_t count, size_t index, size_t item_size)
{
    char *grown = items;
    if (powerof2(count)) {
        grown = arena_allocate(arena, (count ? 2 * count : 1) * item_size);
        if (index > 0)
            memcpy(grown, items, index * item_size);
    }
    if (index < count)
        memmove(grown + (index + 1) * item_size, (char *)items + index * item_size, (count - index) * item_size);
    return grown;
}
