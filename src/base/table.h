/* An open-addressing hash table with linear probing, hashed with xxHash. A zeroed table is empty.
 *
 * A slot is any struct whose first member is named `key`; the rest of a new slot is zero. A key has no padding.
 * Look-ups are inlined with constant sizes, since one of them is the innermost loop of the program.
 */
#pragma once

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/vector.h"

struct table {
    char *slots; /* mask + 1 of them, then one for the key of all zeros, which elsewhere marks an empty slot */
    size_t mask, count;
    uint32_t slot_size;
    bool has_zero_key;
};

#define ALWAYS_INLINE static inline __attribute__((always_inline))

static inline uint64_t hash_bytes(const void *bytes, size_t size)
{
    return XXH3_64bits(bytes, size);
}

ALWAYS_INLINE uint64_t table_key_word(const void *key, size_t offset, size_t key_size)
{
    uint64_t word = 0;
    memcpy(&word, (const char *)key + offset, MIN(sizeof word, key_size - offset));
    return word;
}

ALWAYS_INLINE bool table_key_is_zero(const void *key, size_t key_size)
{
    uint64_t bits = 0;
    for (size_t i = 0; i < key_size; i += sizeof bits)
        bits |= table_key_word(key, i, key_size);
    return bits == 0;
}

/* Word by word, as memcmp() would force a key out of its registers. */
ALWAYS_INLINE bool table_keys_are_equal(const void *left, const void *right, size_t key_size)
{
    uint64_t differences = 0;
    for (size_t i = 0; i < key_size; i += sizeof differences)
        differences |= table_key_word(left, i, key_size) ^ table_key_word(right, i, key_size);
    return differences == 0;
}

/* Seeded with the size: else copying a table into a smaller one, slot by slot, would pile its keys up in one place. */
ALWAYS_INLINE size_t table_hash(const struct table *table, const void *key, size_t key_size)
{
    if (key_size > 16)
        return XXH3_64bits_withSeed(key, key_size, table->mask);
    /* XXH3's mixing step is enough for two words, and takes a third of the instructions of the whole. */
    uint64_t words[2] = {0};
    memcpy(words, key, key_size);
    return XXH3_mul128_fold64(words[0] ^ XXH_PRIME64_1, words[1] ^ XXH_PRIME64_2 * table->mask);
}

/* Starts loading the slot where a key with this hash belongs, so that the cache misses of many keys overlap. */
ALWAYS_INLINE void table_prefetch(const struct table *table, size_t hash, size_t slot_size)
{
    memory_prefetch(table->slots, (hash & table->mask) * slot_size);
    if (!powerof2(slot_size)) /* it may span two cache lines */
        memory_prefetch(table->slots, ((hash & table->mask) + 1) * slot_size - 1);
}

ALWAYS_INLINE void *table_probe(const struct table *table, const void *key, size_t key_size, size_t slot_size,
                                size_t hash)
{
    if (__builtin_expect(!table->slots, 0))
        return NULL;
    if (__builtin_expect(table_key_is_zero(key, key_size), 0))
        return table->has_zero_key ? table->slots + (table->mask + 1) * slot_size : NULL;
    for (size_t index = hash;; index++) {
        char *slot = table->slots + (index & table->mask) * slot_size;
        if (__builtin_expect(table_keys_are_equal(slot, key, key_size), 1))
            return slot;
        if (table_key_is_zero(slot, key_size))
            return NULL;
    }
}

/* Adds a key that is not in the table. */
__attribute__((returns_nonnull)) void *table_add(struct table *table, const void *key, size_t key_size,
                                                 size_t slot_size);

/* The slot of `type` with the given key, or NULL. */
#define table_find(table, type, ...) \
    ({ \
        typeof(((type *)0)->key) sought_ = __VA_ARGS__; \
        (type *)table_probe(table, &sought_, sizeof sought_, sizeof(type), \
                            table_hash(table, &sought_, sizeof sought_)); \
    })

/* The slot of `type` with the given key, added if need be. It moves when another key is added. */
#define table_slot(table, type, ...) \
    ({ \
        typeof(((type *)0)->key) key_ = __VA_ARGS__; \
        void *slot_ = table_probe(table, &key_, sizeof key_, sizeof(type), table_hash(table, &key_, sizeof key_)); \
        if (__builtin_expect(!slot_, 0)) { \
            typeof(key_) copy_ = key_; /* so that key_ can stay in registers */ \
            slot_ = table_add(table, &copy_, sizeof copy_, sizeof(type)); \
        } \
        (type *)slot_; \
    })

/* The slot with a key that is not zero, if that is where its hash puts it; otherwise NULL. */
ALWAYS_INLINE void *table_probe_home(const struct table *table, const void *key, size_t key_size, size_t slot_size,
                                     size_t hash)
{
    if (__builtin_expect(!table->slots, 0))
        return NULL;
    char *slot = table->slots + (hash & table->mask) * slot_size;
    return __builtin_expect(table_keys_are_equal(slot, key, key_size), 1) ? slot : NULL;
}

/* Finds or adds a key, and swaps it with the one in its home if it has a higher count. */
__attribute__((returns_nonnull)) void *table_promote(struct table *table, const void *key, size_t key_size,
                                                     size_t slot_size, size_t count_offset);

/* table_slot() for the innermost loops, whose slots have a `count` and whose keys are never zero. Of the keys that
 * collide, the most counted gets the first place, as a second probe is a mispredicted branch. Other slots may move. */
#define table_counter(table, type, ...) \
    ({ \
        typeof(((type *)0)->key) counted_ = __VA_ARGS__; \
        type *counter_ = table_probe_home(table, &counted_, sizeof counted_, sizeof(type), \
                                          table_hash(table, &counted_, sizeof counted_)); \
        if (__builtin_expect(!counter_, 0)) { \
            typeof(counted_) copy_ = counted_; \
            counter_ = table_promote(table, &copy_, sizeof copy_, sizeof(type), offsetof(type, count)); \
        } \
        counter_; \
    })

/* The used slot after `previous`, or the first if that is NULL. The order means nothing. */
ALWAYS_INLINE void *table_next(const struct table *table, void *previous, size_t key_size, size_t slot_size)
{
    if (!table->slots)
        return NULL;
    char *slot = previous ? (char *)previous + slot_size : table->slots,
         *last = table->slots + (table->mask + 1) * slot_size;
    while (slot < last && table_key_is_zero(slot, key_size))
        slot += slot_size;
    return slot < last || (slot == last && table->has_zero_key) ? slot : NULL;
}

#define table_each(type, slot, table) \
    for (type *slot = NULL; (slot = table_next(table, slot, sizeof slot->key, sizeof *slot));)

/* Empties the table, and keeps its memory. */
void table_clear(struct table *table);
void table_free(struct table *table);
