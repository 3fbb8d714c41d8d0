#include "elf/dwarf/variables.h"

#include "elf/dwarf/entry.h"
#include "elf/dwarf/files.h"

/* 0 unless the location is a plain address. */
static uint64_t address_of(const struct entry *entry)
{
    struct cursor expression = entry_block(entry, AT_LOCATION);
    uint8_t operation = cursor_u8(&expression);
    uint64_t address = 0;
    if (operation == DW_OP_addr)
        address = cursor_uint(&expression, entry->unit->encoding.address_size);
    else if (operation == DW_OP_addrx || operation == DW_OP_GNU_addr_index)
        address = unit_address(entry->unit, cursor_uleb(&expression));
    return cursor_left(&expression) == 0 ? address : 0;
}

/* The definition of a class's static member leaves out whatever its declaration says. */
static struct source_variable describe(const struct entry *entry, struct source_files files)
{
    struct entry origin;
    enum attribute link = entry_has(entry, AT_SPECIFICATION) ? AT_SPECIFICATION : AT_ABSTRACT_ORIGIN;
    const struct entry *fallback = entry_read_at(&origin, entry_reference(entry, link), NULL) ? &origin : entry;
    const struct entry *with_file = entry_has(entry, AT_DECL_FILE) ? entry : fallback;
    uint64_t file = entry_number(with_file, AT_DECL_FILE);
    bool is_known = entry_has(with_file, AT_DECL_FILE) && with_file->unit == entry->unit && file < files.count;
    return (struct source_variable){
        .address = address_of(entry),
        .file = is_known ? files.items[file] : "",
        .line = (uint32_t)entry_number(entry_has(entry, AT_DECL_LINE) ? entry : fallback, AT_DECL_LINE),
        .has_name = entry_has(entry, AT_NAME) || entry_has(entry, link),
    };
}

struct error *variables_find(struct source_variables *variables, const struct unit *unit, struct unit *entries)
{
    const struct abbreviations *table = unit_abbreviations(entries);
    struct source_files files = {0};
    struct cursor cursor = entries->entries;
    while (table && cursor_left(&cursor) > 0) {
        struct cursor start = cursor;
        uint64_t code = cursor_uleb(&cursor);
        const struct abbreviation *abbreviation = abbreviations_find(table, code);
        if (abbreviation)
            entry_skip(entries, table, abbreviation, &cursor);
        else if (code != 0)
            cursor_fail(&cursor);
        struct entry entry;
        if (!abbreviation || abbreviation->tag != DW_TAG_variable || !entry_read(&entry, entries, table, &start) ||
            address_of(&entry) == 0)
            continue;
        if (!files.items)
            files = files_read(unit, &variables->arena);
        vector_push(variables, describe(&entry, files));
    }
    input_file_release(&entries->file->image->file, cursor_rest(entries->entries));
    return table && !cursor.failed ? NULL : unit_damaged(entries);
}
