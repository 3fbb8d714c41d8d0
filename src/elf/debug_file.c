#include "elf/debug_file.h"

#include "base/compression.h"
#include "elf/contents.h"

/* What tells the right file: a build id or, where there is none, a checksum. */
struct identity {
    struct build_id build_id;
    bool has_checksum;
    uint32_t checksum;
};

bool debug_file_has_dwarf(const struct image *image)
{
    return contents_find(image, "info");
}

char *debug_file_beside(const struct image *image, const char *name)
{
    AUTO_FREE char *real = realpath(image->file.path, NULL);
    const char *path = real ?: image->file.path;
    return memory_printf("%.*s%s", name[0] == '/' ? 0 : (int)(text_base_name(path) - path), path, name);
}

static bool has_identity(const struct image *image, const struct identity *identity)
{
    if (identity->build_id.size && image->build_id.size)
        return build_id_matches(&identity->build_id, &image->build_id);
    return !identity->has_checksum || zlib_checksum(image->file.bytes) == identity->checksum;
}

/* Frees `path`. */
static bool try_path(struct image *found, char *path, const struct identity *identity)
{
    bool is_right = image_try(found, path) && (debug_file_has_dwarf(found) || contents_find(found, "str")) &&
                    has_identity(found, identity);
    if (!is_right)
        image_close(found);
    free(path);
    return is_right;
}

static bool try_build_id(struct image *found, const struct identity *identity, const char *debug_folder)
{
    const struct build_id *id = &identity->build_id;
    return id->size > 0 && (try_path(found, build_id_path(id, debug_folder, ".debug"), identity) ||
                            try_path(found, build_id_cache_path(id, "/debug"), identity) ||
                            try_path(found, build_id_cache_path(id, "/elf"), identity));
}

static struct cursor open_section(const struct image *image, const char *name)
{
    const struct section *section = image_section(image, name);
    return cursor_over(section ? section->bytes : (struct bytes){0});
}

bool debug_file_find(struct image *found, const struct image *binary, const char *debug_folder)
{
    struct identity identity = {.build_id = binary->build_id};
    if (try_build_id(found, &identity, debug_folder))
        return true;

    struct cursor link = open_section(binary, ".gnu_debuglink");
    const char *name = cursor_string(&link);
    cursor_skip(&link, 3 - strlen(name) % 4);
    identity.checksum = cursor_u32(&link);
    identity.has_checksum = true;
    AUTO_FREE char *folder = debug_file_beside(binary, "");
    return !link.failed && (try_path(found, memory_printf("%s%s", folder, name), &identity) ||
                            try_path(found, memory_printf("%s.debug/%s", folder, name), &identity) ||
                            try_path(found, memory_printf("%s%s%s", debug_folder, folder, name), &identity));
}

bool debug_file_find_shared(struct image *found, const struct image *image, const char *debug_folder,
                            const char **wanted)
{
    enum { SUP_HEADER_SIZE = 3 };
    struct identity identity = {0};
    struct cursor link = open_section(image, ".gnu_debugaltlink");
    const char *path = cursor_string(&link);
    if (!link.failed) {
        identity.build_id = build_id_from(cursor_rest(link));
    } else { /* DWARF 5's form of the same */
        link = cursor_ahead(open_section(image, ".debug_sup"), SUP_HEADER_SIZE);
        path = cursor_string(&link);
    }
    *wanted = *path ? path : NULL;
    if (!*wanted)
        return false;
    const char *below_root = text_starts_with(path, SYSTEM_DEBUG_FOLDER) ? path + strlen(SYSTEM_DEBUG_FOLDER) : path;
    return try_path(found, debug_file_beside(image, path), &identity) ||
           try_path(found, memory_printf("%s/%s", debug_folder, below_root), &identity) ||
           try_path(found, debug_file_beside(image, text_base_name(path)), &identity) ||
           try_build_id(found, &identity, debug_folder);
}
