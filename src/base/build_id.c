#include "base/build_id.h"

#include <stdio.h>

struct build_id build_id_from(struct bytes bytes)
{
    struct build_id id = {0};
    size_t size = MIN(bytes.size, sizeof id.bytes);
    for (size_t i = 0; i < size; i++) {
        id.bytes[i] = bytes.data[i];
        if (id.bytes[i])
            id.size = (uint8_t)size; /* all zeros is what perf writes for none */
    }
    return id;
}

bool build_id_matches(const struct build_id *a, const struct build_id *b)
{
    return a->size && b->size && memcmp(a->bytes, b->bytes, BUILD_ID_PERF_SIZE) == 0;
}

bool build_id_conflicts(const struct build_id *a, const struct build_id *b)
{
    return a->size && b->size && !build_id_matches(a, b);
}

struct short_text build_id_hex(const struct build_id *id)
{
    struct short_text hex = {0};
    for (size_t i = 0; i < id->size; i++)
        snprintf(hex.text + 2 * i, 3, "%02x", id->bytes[i]);
    return hex;
}

char *build_id_path(const struct build_id *id, const char *root, const char *suffix)
{
    struct short_text hex = build_id_hex(id);
    return memory_printf("%s/.build-id/%.2s/%s%s", root, hex.text, hex.text + 2, suffix);
}

char *build_id_cache_path(const struct build_id *id, const char *suffix)
{
    AUTO_FREE char *home_cache = memory_printf("%s/.debug", getenv("HOME") ?: "");
    return build_id_path(id, getenv("PERF_BUILDID_DIR") ?: home_cache, suffix);
}
