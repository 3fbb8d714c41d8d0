#include "elf/dwarf/unit.h"

#include <dwarf.h>
#include <inttypes.h>

#include "elf/dwarf/entry.h"
#include "elf/dwarf/ranges.h"

static const char *const section_names[DEBUG_SECTION_COUNT] = {
    [DEBUG_INFO] = "info",     [DEBUG_STR] = "str",           [DEBUG_LINE] = "line",
    [DEBUG_ABBREV] = "abbrev", [DEBUG_ADDR] = "addr",         [DEBUG_STR_OFFSETS] = "str_offsets",
    [DEBUG_RANGES] = "ranges", [DEBUG_LINE_STR] = "line_str", [DEBUG_RNGLISTS] = "rnglists",
};

struct load {
    struct dwarf_file *file;
    const struct section *stored[DEBUG_SECTION_COUNT];
};

static struct error *inflate_section(void *job, size_t index, unsigned worker)
{
    (void)worker;
    struct load *load = job;
    return load->stored[index] ? contents_inflate(&load->file->sections[index], load->file->image, load->stored[index])
                               : NULL;
}

struct error *dwarf_file_load(struct dwarf_file *file, const struct image *image, const char *suffix,
                              const struct workers *workers)
{
    *file = (struct dwarf_file){.image = image};
    struct load load = {.file = file};
    for (size_t i = 0; i < DEBUG_SECTION_COUNT; i++) {
        AUTO_FREE char *name = memory_printf("%s%s", section_names[i], suffix);
        load.stored[i] = contents_find(image, name);
    }
    bool is_slow = load.stored[DEBUG_INFO] && contents_are_compressed(load.stored[DEBUG_INFO]);
    TRY(parallel_for(is_slow ? workers : &one_worker, DEBUG_SECTION_COUNT, inflate_section, &load));
    for (size_t i = 0; i < DEBUG_SECTION_COUNT; i++)
        if (load.stored[i])
            contents_relocate(&file->sections[i], image, load.stored[i]);
    return NULL;
}

struct error *unit_damaged(const struct unit *unit)
{
    struct error *error = error_new(unit->file->image->file.path,
                                    "its debug info is damaged, in the unit at offset %#" PRIx64, unit->start);
    return error_hint(error, "copy it again or build it again; `llvm-dwarfdump --verify` can tell more");
}

struct cursor dwarf_take_length(struct cursor *cursor, uint8_t *offset_size)
{
    uint64_t length = cursor_u32(cursor);
    *offset_size = length == UINT32_MAX ? 8 : 4;
    return cursor_take(cursor, length == UINT32_MAX ? cursor_u64(cursor) : length);
}

/* Returns whether the unit can describe functions, which one made for a type cannot. */
static bool read_header(struct unit *unit, struct cursor *body)
{
    struct encoding *encoding = &unit->encoding;
    uint8_t type = DW_UT_compile;
    encoding->version = cursor_u16(body);
    if (encoding->version >= 5) {
        type = cursor_u8(body);
        encoding->address_size = cursor_u8(body);
    }
    unit->abbreviations_offset = cursor_uint(body, encoding->offset_size);
    if (encoding->version < 5)
        encoding->address_size = cursor_u8(body);
    if (type == DW_UT_skeleton || type == DW_UT_split_compile)
        unit->dwo_id = cursor_u64(body);
    if (encoding->version < 2 || encoding->version > 5 || (encoding->address_size != 4 && encoding->address_size != 8))
        cursor_fail(body);
    unit->entries = *body;
    return type != DW_UT_type && type != DW_UT_split_type;
}

static struct bytes section_from(const struct dwarf_file *file, enum debug_section section, uint64_t offset)
{
    return cursor_rest(dwarf_file_cursor(file, section, offset));
}

static void find_tables(struct unit *unit, const struct entry *root)
{
    const struct dwarf_file *file = unit->file;
    bool is_new = unit->encoding.version >= 5;
    unit->ranges = section_from(file, is_new ? DEBUG_RNGLISTS : DEBUG_RANGES, 0);
    if (!unit->skeleton) {
        unit->addresses = section_from(file, DEBUG_ADDR, entry_number(root, AT_ADDR_BASE));
        unit->string_offsets = section_from(file, DEBUG_STR_OFFSETS, entry_number(root, AT_STR_OFFSETS_BASE));
        unit->range_offsets = section_from(file, DEBUG_RNGLISTS, entry_number(root, AT_RNGLISTS_BASE));
        unit->base_address = entry_has(root, AT_LOW_PC) ? entry_address(root, AT_LOW_PC) : 0;
        return;
    }
    /* A split unit states no bases: its tables start right after their sections' headers. */
    size_t length_size = unit->encoding.offset_size == 8 ? 12 : 4;
    unit->addresses = unit->skeleton->addresses;
    unit->string_offsets = section_from(file, DEBUG_STR_OFFSETS, is_new ? length_size + 4 : 0);
    unit->range_offsets = section_from(file, DEBUG_RNGLISTS, length_size + 8);
    unit->base_address = unit->skeleton->base_address;
    if (!is_new)
        unit->ranges = section_from(unit->skeleton->file, DEBUG_RANGES, unit->skeleton->dwo_ranges_base);
}

bool unit_read_abbreviations(struct abbreviations *table, const struct unit *unit, uint64_t last_code)
{
    table->count = table->shapes.count = table->leaps.count = 0;
    table->has_declaration_lines = false;
    return abbreviations_read(table, dwarf_file_cursor(unit->file, DEBUG_ABBREV, unit->abbreviations_offset),
                              unit->encoding, last_code);
}

static struct error *read_root(void *job, size_t index, unsigned worker)
{
    (void)worker;
    struct unit *unit = &((struct dwarf_file *)job)->units.items[index];
    struct cursor cursor = unit->entries;
    uint64_t code = cursor_uleb(&cursor);
    if (code == 0)
        return NULL;
    /* Most units are never opened, so their other abbreviations are not worth reading. */
    CLEANUP(abbreviations_free) struct abbreviations table = {0};
    struct entry root;
    cursor = unit->entries;
    if (!unit_read_abbreviations(&table, unit, code) || !entry_read(&root, unit, &table, &cursor))
        return unit_damaged(unit);
    find_tables(unit, &root);
    unit->has_lines = entry_has(&root, AT_STMT_LIST);
    unit->lines_offset = entry_number(&root, AT_STMT_LIST);
    unit->dwo_id = unit->dwo_id ?: entry_number(&root, AT_DWO_ID);
    unit->dwo_ranges_base = entry_number(&root, AT_GNU_RANGES_BASE);
    unit->producer = entry_string(&root, AT_PRODUCER);
    unit->dwo_name = entry_string(&root, AT_DWO_NAME);
    unit->folder = unit->dwo_name ? entry_string(&root, AT_COMP_DIR) : NULL;
    unit->is_assembly = entry_number(&root, AT_LANGUAGE) == DW_LANG_Mips_Assembler;
    return unit->skeleton || ranges_read(&root, &unit->code) ? NULL : unit_damaged(unit);
}

struct error *dwarf_file_index(struct dwarf_file *file, const struct unit *skeleton, const struct workers *workers)
{
    size_t size = file->sections[DEBUG_INFO].bytes.size;
    for (struct cursor rest = dwarf_file_cursor(file, DEBUG_INFO, 0); cursor_left(&rest) >= 4;) {
        struct unit unit = {.start = size - cursor_left(&rest), .file = file, .skeleton = skeleton};
        struct cursor body = dwarf_take_length(&rest, &unit.encoding.offset_size);
        unit.end = size - cursor_left(&rest);
        bool is_padding = !body.failed && cursor_left(&body) == 0;
        if (is_padding || !read_header(&unit, &body))
            continue;
        if (body.failed)
            return unit_damaged(&unit);
        vector_push(&file->units, unit);
    }
    return parallel_for(workers, file->units.count, read_root, file);
}

static void free_abbreviations(struct abbreviations *table)
{
    if (table)
        abbreviations_free(table);
    free(table);
}

const struct abbreviations *unit_abbreviations(struct unit *unit)
{
    struct abbreviations *known = unit->abbreviations;
    if (known)
        return known;
    struct abbreviations *table = memory_zeroed(1, sizeof *table);
    if (unit_read_abbreviations(table, unit, 0) && atomic_compare_exchange_strong(&unit->abbreviations, &known, table))
        return table;
    free_abbreviations(table);
    return known; /* another thread's, if that was quicker */
}

void dwarf_file_free(struct dwarf_file *file)
{
    vector_each (unit, &file->units) {
        free_abbreviations(unit->abbreviations);
        vector_free(&unit->code);
    }
    vector_free(&file->units);
    for (size_t i = 0; i < DEBUG_SECTION_COUNT; i++)
        contents_free(&file->sections[i]);
}
