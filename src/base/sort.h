/* Sorting and searching arrays of structs by a uint64_t member. */
#pragma once

#include "base/vector.h"

/* Stable and linear. To order by several members, sort by the least significant first. */
void sort_by_u64(void *items, size_t count, size_t item_size, size_t key_offset);

#define vector_sort_by(vector, member) \
    sort_by_u64((vector)->items, (vector)->count, sizeof *(vector)->items, offsetof(typeof(*(vector)->items), member))

#define vector_sort(vector, compare) \
    ((vector)->count > 1 ? qsort((void *)(vector)->items, (vector)->count, sizeof *(vector)->items, compare) : (void)0)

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

/* The item with start <= address < end, or NULL, in a vector of disjoint items sorted by `start`. */
#define vector_covering(vector, address) \
    ({ \
        uint64_t address_ = (address); \
        typeof(&*(vector)->items) floor_ = vector_floor(vector, start, address_); \
        (floor_ && address_ < floor_->end) ? floor_ : NULL; \
    })
