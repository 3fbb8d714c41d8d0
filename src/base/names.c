#include "base/names.h"

/* 128 bits of hash stand for the text: no two real names share them. */
struct name_slot {
    XXH128_hash_t key;
    uint32_t number;
};

uint32_t names_add(struct names *names, const char *text, size_t length)
{
    struct name_slot *slot = table_slot(&names->numbers, struct name_slot, XXH3_128bits(text, length));
    if (names->numbers.count > names->strings.count) {
        slot->number = (uint32_t)names->strings.count;
        vector_push(&names->strings, arena_string(&names->arena, text, length));
    }
    return slot->number;
}

uint32_t names_find(const struct names *names, const char *text, size_t length)
{
    const struct name_slot *slot = table_find(&names->numbers, struct name_slot, XXH3_128bits(text, length));
    return slot ? slot->number : NO_NAME;
}

const char *names_intern(struct names *names, const char *text, size_t length)
{
    uint32_t number = names_add(names, text, length);
    return names->strings.items[number];
}

void names_free(struct names *names)
{
    vector_free(&names->strings);
    table_free(&names->numbers);
    arena_free(&names->arena);
}
