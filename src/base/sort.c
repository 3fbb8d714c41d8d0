#include "base/sort.h"

enum { DIGIT_BITS = 11, DIGIT_VALUES = 1 << DIGIT_BITS, FEW_ITEMS = 48 };

/* Only these move while sorting; each item then moves once. */
struct tag {
    uint64_t key;
    size_t index;
};

static void insertion_sort(struct tag *tags, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        struct tag tag = tags[i];
        size_t place = i;
        for (; place > 0 && tags[place - 1].key > tag.key; place--)
            tags[place] = tags[place - 1];
        tags[place] = tag;
    }
}

static void distribute(const struct tag *from, struct tag *to, size_t count, unsigned shift)
{
    size_t places[DIGIT_VALUES] = {0};
    for (size_t i = 0; i < count; i++)
        places[(from[i].key >> shift) % DIGIT_VALUES]++;
    for (size_t digit = 0, next = 0; digit < DIGIT_VALUES; digit++) {
        size_t size = places[digit];
        places[digit] = next;
        next += size;
    }
    for (size_t i = 0; i < count; i++)
        to[places[(from[i].key >> shift) % DIGIT_VALUES]++] = from[i];
}

/* Least significant digit first, passing over bits in which all keys agree. Returns the half that holds the result. */
static struct tag *radix_sort(struct tag *tags, struct tag *spare, size_t count)
{
    uint64_t differing = 0;
    for (size_t i = 0; i < count; i++)
        differing |= tags[i].key ^ tags[0].key;
    while (differing) {
        unsigned shift = (unsigned)__builtin_ctzll(differing);
        distribute(tags, spare, count, shift);
        struct tag *sorted = spare;
        spare = tags;
        tags = sorted;
        differing &= ~((uint64_t)(DIGIT_VALUES - 1) << shift);
    }
    return tags;
}

static uint64_t read_key(const char *at)
{
    uint64_t key;
    memcpy(&key, at, sizeof key);
    return key;
}

static bool is_sorted(const char *keys, size_t count, size_t item_size)
{
    for (size_t i = 1; i < count; i++)
        if (read_key(keys + (i - 1) * item_size) > read_key(keys + i * item_size))
            return false;
    return true;
}

void sort_by_keys(void *items, size_t count, size_t item_size, const size_t *key_offsets, size_t key_count)
{
    char *bytes = items;
    if (count < 2 || (key_count == 1 && is_sorted(bytes + key_offsets[0], count, item_size)))
        return;
    AUTO_FREE struct tag *tags = memory_resize(NULL, 2 * count, sizeof *tags);
    struct tag *sorted = tags;
    for (size_t key = 0; key < key_count; key++) {
        for (size_t i = 0; i < count; i++) {
            size_t index = key == 0 ? i : sorted[i].index;
            sorted[i] = (struct tag){read_key(bytes + index * item_size + key_offsets[key]), index};
        }
        if (count <= FEW_ITEMS)
            insertion_sort(sorted, count);
        else
            sorted = radix_sort(sorted, sorted == tags ? tags + count : tags, count);
    }
    AUTO_FREE char *copy = memcpy(memory_resize(NULL, count, item_size), items, count * item_size);
    for (size_t i = 0; i < count; i++)
        memcpy(bytes + i * item_size, copy + sorted[i].index * item_size, item_size);
}

int compare_strings(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

size_t add_up_equals(void *items, size_t count, size_t size, size_t key_size)
{
    size_t kept = 0;
    for (char *item = items; count-- > 0; item += size) {
        char *slot = (char *)items + kept * size;
        if (kept == 0 || memcmp(slot - size, item, key_size) != 0) {
            memmove(slot, item, size);
            kept++;
            continue;
        }
        for (size_t offset = key_size; offset < size; offset += sizeof(uint64_t)) {
            uint64_t sum, more;
            memcpy(&sum, slot - size + offset, sizeof sum);
            memcpy(&more, item + offset, sizeof more);
            sum += more;
            memcpy(slot - size + offset, &sum, sizeof sum);
        }
    }
    return kept;
}
