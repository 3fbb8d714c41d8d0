/* Sorting and searching arrays of structs by a uint64_t member. */
#pragma once

#include "base/vector.h"

/* Stable and linear. The keys are at these offsets, the least significant first. */
void sort_by_keys(void *items, size_t count, size_t item_size, const size_t *key_offsets, size_t key_count);

static inline void sort_by_u64(void *items, size_t count, size_t item_size, size_t key_offset)
{
    sort_by_keys(items, count, item_size, &key_offset, 1);
}

#define SORT_OFFSETS(type, a, b, c, d, ...) offsetof(type, a), offsetof(type, b), offsetof(type, c), offsetof(type, d)
#define SORT_KEY_COUNT(a, b, c, d, count, ...) count

/* Sorts by up to four members, the least significant first. */
#define vector_sort_by(vector, ...) \
    sort_by_keys( \
        (vector)->items, (vector)->count, sizeof *(vector)->items, \
        (const size_t[]){SORT_OFFSETS(typeof(*(vector)->items), __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__)}, \
        SORT_KEY_COUNT(__VA_ARGS__, 4, 3, 2, 1))

#define vector_sort(vector, compare) \
    ((vector)->count > 1 ? qsort((void *)(vector)->items, (vector)->count, sizeof *(vector)->items, compare) : (void)0)

size_t add_up_equals(void *items, size_t count, size_t size, size_t key_size);

/* Joins neighbours that agree in all members before `first_sum`. The members from there on are uint64_t, and add up. */
#define vector_add_up_equals(vector, first_sum) \
    ((vector)->count = add_up_equals((vector)->items, (vector)->count, sizeof *(vector)->items, \
                                     offsetof(typeof(*(vector)->items), first_sum)))

/* -1, 0 or 1, for comparison functions. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

int compare_strings(const void *a, const void *b);

/* How many of the sorted items have a key of at most `key`. */
static inline size_t count_up_to(const void *items, size_t count, size_t item_size, size_t key_offset, uint64_t key)
{
    size_t low = 0;
    while (count > 0) {
        size_t half = count / 2;
        uint64_t middle;
        memcpy(&middle, (const char *)items + (low + half) * item_size + key_offset, sizeof middle);
        low += middle <= key ? count - half : 0;
        count = half;
    }
    return low;
}

#define vector_count_up_to(vector, member, key) \
    count_up_to((vector)->items, (vector)->count, sizeof *(vector)->items, offsetof(typeof(*(vector)->items), member), \
                key)

/* The last item whose `member` is at most `key`, or NULL. */
#define vector_floor(vector, member, key) \
    ({ \
        size_t within_ = vector_count_up_to(vector, member, key); \
        within_ ? &(vector)->items[within_ - 1] : NULL; \
    })

/* Loops over the items whose `member`, by which they are sorted, is `key`, which is not 0. */
#define vector_each_equal(item, vector, member, key) \
    for (typeof(&*(vector)->items) item = \
             (vector)->items ? (vector)->items + vector_count_up_to(vector, member, (key) - 1) : NULL; \
         item && item < (vector)->items + (vector)->count && item->member == (key); item++)

/* The item with start <= address < end, or NULL, in a vector of disjoint items sorted by `start`. */
#define vector_covering(vector, address) \
    ({ \
        uint64_t address_ = (address); \
        typeof(&*(vector)->items) floor_ = vector_floor(vector, start, address_); \
        (floor_ && address_ < floor_->end) ? floor_ : NULL; \
    })
