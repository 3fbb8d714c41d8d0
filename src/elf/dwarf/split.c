#include "elf/dwarf/split.h"

#include "elf/debug_file.h"

struct split_unit {
    struct image image;     /* of a .dwo file */
    struct dwarf_file file; /* its sections, or this unit's share of a package's */
    struct unit *unit;
};

struct error *split_open_package(struct package *package, const struct binary *binary, const struct workers *workers)
{
    AUTO_FREE char *real = realpath(binary->path, NULL);
    const char *stems[] = {binary->path, real ?: binary->path, binary_debug_image(binary)->file.path};
    if (binary->package_path) {
        CLEANUP(input_file_close) struct input_file file;
        TRY(input_file_open(&file, binary->package_path));
        TRY(image_open(&package->image, &file));
    }
    for (size_t i = 0; i < COUNT_OF(stems) && !package->image.elf; i++) {
        AUTO_FREE char *path = memory_printf("%s.dwp", stems[i]);
        image_try(&package->image, path);
    }
    const struct section *index = contents_find(&package->image, "cu_index");
    if (!index)
        return NULL;
    TRY(contents_inflate(&package->index, &package->image, index));
    return dwarf_file_load(&package->file, &package->image, ".dwo", workers);
}

void split_close_package(struct package *package)
{
    contents_free(&package->index);
    dwarf_file_free(&package->file);
    image_close(&package->image);
}

/* The index (DWARF 5, section 7.3.5.3) is a hash table from unit id to a row number, counted from 1. */
static uint64_t find_row(struct cursor ids, struct cursor rows, uint64_t slot_count, uint64_t id)
{
    for (uint64_t tries = 0, slot = id; tries < slot_count; tries++, slot += (id >> 32) | 1) {
        slot &= slot_count - 1;
        uint32_t row = cursor_u32_at(rows, 4 * slot);
        if (row == 0 || cursor_u64_at(ids, 8 * slot) == id)
            return row;
    }
    return 0;
}

static enum debug_section section_of_column(uint32_t column, unsigned version)
{
    switch (column) {
    case 1: return DEBUG_INFO;
    case 3: return DEBUG_ABBREV;
    case 6: return DEBUG_STR_OFFSETS;
    case 8: return version >= 5 ? DEBUG_RNGLISTS : DEBUG_SECTION_COUNT;
    default: return DEBUG_SECTION_COUNT;
    }
}

/* Each row has the offset and the size of the unit's share of each section. */
static bool take_from_package(struct dwarf_file *file, const struct package *package, uint64_t id)
{
    struct cursor index = cursor_over(package->index.bytes);
    unsigned version = (uint16_t)cursor_u32(&index);
    uint64_t column_count = cursor_u32(&index), row_count = cursor_u32(&index), slot_count = cursor_u32(&index);
    struct cursor ids = cursor_take_array(&index, slot_count, 8), rows = cursor_take_array(&index, slot_count, 4);
    struct cursor columns = cursor_take_array(&index, column_count, 4);
    struct cursor offsets = cursor_take_array(&index, row_count, 4 * column_count);
    struct cursor sizes = cursor_take_array(&index, row_count, 4 * column_count);
    uint64_t row = index.failed ? 0 : find_row(ids, rows, slot_count, id);
    if (row == 0 || row > row_count)
        return false;
    *file = (struct dwarf_file){.image = &package->image};
    file->sections[DEBUG_STR].bytes = package->file.sections[DEBUG_STR].bytes;
    for (uint64_t cell = 4 * (row - 1) * column_count; cursor_left(&columns) > 0; cell += 4) {
        enum debug_section section = section_of_column(cursor_u32(&columns), version);
        if (section != DEBUG_SECTION_COUNT)
            file->sections[section].bytes =
                cursor_rest(cursor_slice(dwarf_file_cursor(&package->file, section, 0), cursor_u32_at(offsets, cell),
                                         cursor_u32_at(sizes, cell)));
    }
    return true;
}

/* A file left by another build has another id, and is passed over. */
static struct error *pick_unit(struct split_unit *split, const struct unit *skeleton)
{
    TRY(dwarf_file_index(&split->file, skeleton, &one_worker));
    vector_each (unit, &split->file.units)
        if (unit->dwo_id == skeleton->dwo_id)
            split->unit = unit;
    return NULL;
}

static void clear(struct split_unit *split)
{
    dwarf_file_free(&split->file);
    image_close(&split->image);
}

/* Frees `path`. */
static struct error *try_dwo(struct split_unit *split, const struct unit *skeleton, char *path)
{
    AUTO_FREE char *owned = path;
    if (split->unit)
        return NULL;
    clear(split);
    if (!image_try(&split->image, owned))
        return NULL;
    TRY(dwarf_file_load(&split->file, &split->image, ".dwo", &one_worker));
    return pick_unit(split, skeleton);
}

struct error *split_find_unit(struct unit **unit, struct unit *skeleton, const struct package *package,
                              const struct binary *binary)
{
    if (!skeleton->split) {
        struct split_unit *split = skeleton->split = memory_zeroed(1, sizeof *split);
        if (take_from_package(&split->file, package, skeleton->dwo_id))
            TRY(pick_unit(split, skeleton));
        const char *name = skeleton->dwo_name, *folder = name[0] == '/' ? "" : skeleton->folder ?: ".";
        TRY(try_dwo(split, skeleton, memory_printf("%s/%s", folder, name)));
        TRY(try_dwo(split, skeleton, debug_file_beside(&binary->image, name)));
        TRY(try_dwo(split, skeleton, debug_file_beside(&binary->image, text_base_name(name))));
    }
    *unit = skeleton->split->unit;
    return NULL;
}

void split_free_unit(struct unit *skeleton)
{
    if (skeleton->split)
        clear(skeleton->split);
    free(skeleton->split);
}
