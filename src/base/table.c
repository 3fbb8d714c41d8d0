#include "base/table.h"

enum { FIRST_CAPACITY = 64, CACHE_LINE = 64, SPARSE_UP_TO = 1 << 15 };

/* A mispredicted second probe costs more than an empty slot, until the table outgrows the cache. */
static bool is_full(const struct table *table)
{
    size_t capacity = table->mask + 1;
    return table->count >= (capacity <= SPARSE_UP_TO ? capacity / 4 : capacity / 2);
}

static char *zero_key_slot(const struct table *table)
{
    return table->slots + (table->mask + 1) * table->slot_size;
}

static bool is_empty(const struct table *table, const char *slot)
{
    for (size_t i = 0; i < table->key_size; i += 4)
        if (!table_key_is_zero(slot + i, 4))
            return false;
    return true;
}

static char *claim_slot(struct table *table, const void *key)
{
    table->count++;
    if (is_empty(table, key)) {
        table->has_zero_key = true;
        return zero_key_slot(table);
    }
    for (size_t index = table_hash(table, key, table->key_size);; index++) {
        char *slot = table->slots + (index & table->mask) * table->slot_size;
        if (is_empty(table, slot))
            return slot;
    }
}

static void grow(struct table *table)
{
    struct table old = *table;
    size_t capacity = old.slots ? (old.mask + 1) * (old.mask < SPARSE_UP_TO / 2 ? 4 : 2) : FIRST_CAPACITY;
    size_t size = roundup((capacity + 1) * old.slot_size, (size_t)CACHE_LINE);
    table->slots = aligned_alloc(CACHE_LINE, size);
    if (!table->slots)
        memory_exhausted();
    memset(table->slots, 0, size);
    table->mask = capacity - 1;
    table->count = 0;
    table_each (char, slot, &old)
        memcpy(claim_slot(table, slot), slot, old.slot_size);
    free(old.slots);
}

void *table_add(struct table *table, const void *key, size_t key_size, size_t slot_size)
{
    table->key_size = (uint32_t)key_size;
    table->slot_size = (uint32_t)slot_size;
    if (!table->slots || is_full(table))
        grow(table);
    return memcpy(claim_slot(table, key), key, key_size);
}

void *table_next(const struct table *table, const void *previous)
{
    if (!table->slots)
        return NULL;
    char *slot = previous ? table->slots + ((const char *)previous - table->slots) + table->slot_size : table->slots;
    char *last = zero_key_slot(table);
    while (slot < last && is_empty(table, slot))
        slot += table->slot_size;
    return slot < last || (slot == last && table->has_zero_key) ? slot : NULL;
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
