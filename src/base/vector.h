/* Growable arrays of any type. A zeroed vector is empty. The macros evaluate `vector` more than once. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h> /* MIN and MAX */

#include "base/memory.h"

#define VECTOR_FIELDS(type) \
    typeof(type) *items; \
    size_t count, capacity
#define VECTOR(type) \
    struct { \
        VECTOR_FIELDS(type); \
    }

struct u64_vector {
    VECTOR_FIELDS(uint64_t);
};

struct string_vector {
    VECTOR_FIELDS(const char *);
};

static inline void *vector_grow(void *items, size_t *capacity, size_t needed, size_t item_size)
{
    if (items && needed <= *capacity)
        return items;
    *capacity = MAX(needed, *capacity * 2 + 4);
    return memory_resize(items, *capacity, item_size);
}

/* Makes room for `extra` more items. */
#define vector_reserve(vector, extra) \
    ((vector)->items = (typeof((vector)->items))vector_grow((void *)(vector)->items, &(vector)->capacity, \
                                                            (vector)->count + (extra), sizeof *(vector)->items))

#define vector_push(vector, ...) \
    do { \
        typeof(*(vector)->items) item_ = __VA_ARGS__; \
        vector_reserve(vector, 1); \
        (vector)->items[(vector)->count++] = item_; \
    } while (0)

#define vector_append(vector, source, added) \
    do { \
        size_t added_ = (added); \
        const void *source_ = (const void *)(source); \
        if (added_ && source_) { \
            vector_reserve(vector, added_); \
            memcpy((void *)((vector)->items + (vector)->count), source_, added_ * sizeof *(vector)->items); \
            (vector)->count += added_; \
        } \
    } while (0)

#define vector_last(vector) (&(vector)->items[(vector)->count - 1])

/* Loops with `item` pointing at each element of anything that has `items` and `count`. */
#define vector_each(item, vector) \
    for (typeof(&*(vector)->items) item = (vector)->items; item && item < (vector)->items + (vector)->count; item++)

/* Keeps the elements for which `condition`, in which `item` points at one, is true. */
#define vector_keep_if(item, vector, condition) \
    do { \
        size_t kept_ = 0; \
        vector_each (item, vector) \
            if (condition) \
                (vector)->items[kept_++] = *item; \
        (vector)->count = kept_; \
    } while (0)

#define vector_free(vector) (free((void *)(vector)->items), (void)memset(vector, 0, sizeof *(vector)))

/* Marks a local vector, to be freed when it goes out of scope: `items` is its first member. */
#define AUTO_VECTOR AUTO_FREE
