#include "elf/dwarf/files.h"

#include "elf/dwarf/entry.h"
#include "elf/dwarf/lines.h"

struct listed_file {
    const char *name;
    uint64_t folder;
};

struct listed_files {
    VECTOR_FIELDS(struct listed_file);
};

/* From version 5 on, a list starts by saying which fields its entries have, and in which forms. */
static void read_described_list(struct listed_files *list, struct cursor *header, const struct unit *unit,
                                struct encoding encoding)
{
    uint8_t field_count = cursor_u8(header);
    struct cursor fields = *header;
    for (int i = 0; i < 2 * field_count; i++)
        cursor_uleb(header);
    uint64_t count = cursor_uleb(header);
    for (uint64_t left = MIN(count, UINT16_MAX); left > 0 && !header->failed; left--) {
        struct listed_file file = {0};
        struct cursor field = fields;
        for (int i = 0; i < field_count; i++) {
            uint64_t content = cursor_uleb(&field), form = cursor_uleb(&field), number = 0;
            uint8_t size = form_size(form, encoding);
            const char *text = form == DW_FORM_string ? cursor_string(header) : NULL;
            if (!text && size == VARIABLE_SIZE)
                number = entry_read_variable(unit, form, header).number;
            else if (!text)
                number = size > 0 && size <= 8 ? cursor_uint(header, size) : cursor_skip(header, size);
            struct cursor string =
                dwarf_file_cursor(unit->file, form == DW_FORM_strp ? DEBUG_STR : DEBUG_LINE_STR, number);
            if (content == DW_LNCT_path)
                file.name = text ?: cursor_string(&string);
            else if (content == DW_LNCT_directory_index)
                file.folder = number;
        }
        vector_push(list, file);
    }
}

/* Before that, both lists count from 1. */
static void read_plain_list(struct listed_files *list, struct cursor *header, bool has_numbers)
{
    vector_push(list, (struct listed_file){0});
    for (const char *name; *(name = cursor_string(header));) {
        vector_push(list, (struct listed_file){name, has_numbers ? cursor_uleb(header) : 0});
        for (int i = 0; has_numbers && i < 2; i++)
            cursor_uleb(header);
    }
}

struct source_files files_read(const struct unit *unit, struct arena *arena)
{
    struct encoding encoding = unit->encoding;
    struct cursor header = lines_file_lists(unit, &encoding);
    AUTO_VECTOR struct listed_files folders = {0}, listed = {0};
    if (encoding.version >= 5) {
        read_described_list(&folders, &header, unit, encoding);
        read_described_list(&listed, &header, unit, encoding);
    } else {
        read_plain_list(&folders, &header, false);
        read_plain_list(&listed, &header, true);
    }
    struct source_files files = {arena_allocate(arena, listed.count * sizeof *files.items), listed.count};
    for (size_t i = 0; i < listed.count; i++) {
        struct listed_file file = listed.items[i];
        const char *folder = file.folder > 0 && file.folder < folders.count ? folders.items[file.folder].name : NULL;
        files.items[i] = file.name ?: "";
        if (folder && file.name && file.name[0] != '/') {
            AUTO_FREE char *path = memory_printf("%.*s/%.*s", PATH_MAX, folder, PATH_MAX, file.name);
            files.items[i] = arena_string(arena, path, strlen(path));
        }
    }
    return files;
}
