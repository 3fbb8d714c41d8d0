#include "base/table.h"

enum { FIRST_CAPACITY = 64, SPARSE_UP_TO = 1 << 15 };

/* A mispredicted second probe costs more than an empty slot, until the table outgrows the cache. */
static bool is_full(const struct table *table)
{
    size_t capacity = table->mask + 1;
    return table->count >= (capacity <= SPARSE_UP_TO ? capacity / 4 : capacity / 2);
}

ALWAYS_INLINE char *claim_slot(struct table *table, const void *key, size_t key_size)
{
    table->count++;
    if (table_key_is_zero(key, key_size)) {
        table->has_zero_key = true;
        return table->slots + (table->mask + 1) * table->slot_size;
    }
    for (size_t index = table_hash(table, key, key_size);; index++) {
        char *slot = table->slots + (index & table->mask) * table->slot_size;
        if (table_key_is_zero(slot, key_size))
            return slot;
    }
}

ALWAYS_INLINE void *add(struct table *table, const void *key, size_t key_size, size_t slot_size)
{
    if (!table->slots || is_full(table)) {
        struct table old = *table;
        size_t capacity = old.slots ? (old.mask + 1) * (old.mask < SPARSE_UP_TO / 2 ? 4 : 2) : FIRST_CAPACITY;
        *table =
            (struct table){memory_aligned((capacity + 1) * slot_size), capacity - 1, .slot_size = (uint32_t)slot_size};
        for (void *slot = NULL; (slot = table_next(&old, slot, key_size, slot_size));)
            memcpy(claim_slot(table, slot, key_size), slot, slot_size);
        free(old.slots);
    }
    return memcpy(claim_slot(table, key, key_size), key, key_size);
}

void *table_add(struct table *table, const void *key, size_t key_size, size_t slot_size)
{
    switch (key_size) { /* constant sizes make hashing and comparing a few instructions */
    case 4: return add(table, key, 4, slot_size);
    case 8: return add(table, key, 8, slot_size);
    case 16: return add(table, key, 16, slot_size);
    case 24: return add(table, key, 24, slot_size);
    default: return add(table, key, key_size, slot_size);
    }
}

ALWAYS_INLINE void *promote(struct table *table, const void *key, size_t key_size, size_t slot_size,
                            size_t count_offset)
{
    size_t hash = table_hash(table, key, key_size);
    uint64_t *slot = table_probe(table, key, key_size, slot_size, hash);
    if (!slot)
        return add(table, key, key_size, slot_size);
    uint64_t *home = (uint64_t *)(table->slots + (hash & table->mask) * slot_size);
    if (slot[count_offset / sizeof *slot] <= home[count_offset / sizeof *slot])
        return slot;
    for (size_t i = 0; i < slot_size / sizeof *slot; i++) {
        uint64_t word;
        memcpy(&word, home + i, sizeof word);
        memcpy(home + i, slot + i, sizeof word);
        memcpy(slot + i, &word, sizeof word);
    }
    return home;
}

void *table_promote(struct table *table, const void *key, size_t key_size, size_t slot_size, size_t count_offset)
{
    switch (key_size) {
    case 4: return promote(table, key, 4, slot_size, count_offset);
    case 16: return promote(table, key, 16, slot_size, count_offset);
    default: return promote(table, key, key_size, slot_size, count_offset);
    }
}

void table_clear(struct table *table)
{
    if (table->count > 0)
        memset(table->slots, 0, (table->mask + 2) * table->slot_size);
    table->count = 0;
    table->has_zero_key = false;
}

void table_free(struct table *table)
{
    free(table->slots);
    *table = (struct table){0};
}
