#include "elf/dwarf/entry.h"

#include <dwarf.h>

/* An index into .debug_addr and a u32 to add, from clang's -minimize-addr-in-v5=Form. */
enum { FORM_LLVM_ADDRX_OFFSET = 0x2001 };

static uint64_t read_fixed(struct cursor *cursor, size_t size)
{
    switch (size) { /* constant sizes make these plain loads */
    case 1: return cursor_u8(cursor);
    case 2: return cursor_u16(cursor);
    case 3: return cursor_uint(cursor, 3);
    case 4: return cursor_u32(cursor);
    case 8: return cursor_u64(cursor);
    default: return cursor_skip(cursor, size);
    }
}

struct value entry_read_variable(const struct unit *unit, uint64_t form, struct cursor *cursor)
{
    while (form == DW_FORM_indirect) {
        form = cursor_uleb(cursor);
        uint8_t size = form_size(form, unit->encoding);
        if (size != VARIABLE_SIZE)
            return (struct value){read_fixed(cursor, size), form};
    }
    uint64_t number = (uintptr_t)cursor->at - (uintptr_t)unit->file->sections[DEBUG_INFO].bytes.data;
    switch (form) {
    case DW_FORM_udata:
    case DW_FORM_ref_udata:
    case DW_FORM_strx:
    case DW_FORM_addrx:
    case DW_FORM_loclistx:
    case DW_FORM_rnglistx:
    case DW_FORM_GNU_addr_index:
    case DW_FORM_GNU_str_index: number = cursor_uleb(cursor); break;
    case DW_FORM_sdata: number = (uint64_t)cursor_sleb(cursor); break;
    case DW_FORM_exprloc:
    case DW_FORM_block: cursor_skip(cursor, cursor_uleb(cursor)); break;
    case DW_FORM_block1: cursor_skip(cursor, cursor_u8(cursor)); break;
    case DW_FORM_block2: cursor_skip(cursor, cursor_u16(cursor)); break;
    case DW_FORM_block4: cursor_skip(cursor, cursor_u32(cursor)); break;
    case DW_FORM_string: cursor_string(cursor); break;
    case FORM_LLVM_ADDRX_OFFSET:
        number = cursor_uleb(cursor) << 32;
        number |= cursor_u32(cursor);
        break;
    default: cursor_fail(cursor);
    }
    return (struct value){number, form};
}

bool entry_read(struct entry *entry, struct unit *unit, const struct abbreviations *table, struct cursor *cursor)
{
    const struct abbreviation *abbreviation = abbreviations_find(table, cursor_uleb(cursor));
    if (!abbreviation)
        return false;
    entry->unit = unit;
    entry->present = 0;
    for (uint32_t i = 0; i < abbreviation->count; i++) {
        const struct attribute_shape *shape = &table->shapes.items[abbreviation->first + i];
        struct value value = {(uint64_t)shape->implicit_value, shape->form};
        if (shape->size == VARIABLE_SIZE)
            value = entry_read_variable(unit, shape->form, cursor);
        else if (shape->size > 0)
            value.number = read_fixed(cursor, shape->size);
        entry->values[shape->attribute] = value;
        entry->present |= 1U << shape->attribute;
    }
    return !cursor->failed;
}

bool entry_read_at(struct entry *entry, struct entry_place place, const struct abbreviations *table)
{
    table = place.unit ? table ?: unit_abbreviations(place.unit) : NULL;
    if (!table)
        return false;
    struct cursor cursor = dwarf_file_cursor(place.unit->file, DEBUG_INFO, place.offset);
    return entry_read(entry, place.unit, table, &cursor);
}

static const char *string_at(const struct dwarf_file *file, enum debug_section section, uint64_t offset)
{
    if (!file)
        return NULL;
    struct cursor cursor = dwarf_file_cursor(file, section, offset);
    if (cursor_left(&cursor) > 0 && cursor.end[-1] == '\0') /* then it ends in time, and need not be touched */
        return (const char *)cursor.at;
    const char *string = cursor_string(&cursor);
    return cursor.failed ? NULL : string;
}

static uint64_t table_entry(struct bytes table, uint64_t index, size_t size)
{
    struct cursor cursor = cursor_over(table);
    cursor_take_array(&cursor, index, size);
    uint64_t value = read_fixed(&cursor, size);
    return cursor.failed ? UINT64_MAX : value;
}

const char *entry_string(const struct entry *entry, enum attribute attribute)
{
    if (!entry_has(entry, attribute))
        return NULL;
    const struct unit *unit = entry->unit;
    struct value value = entry->values[attribute];
    switch (value.form) {
    case DW_FORM_string: return string_at(unit->file, DEBUG_INFO, value.number);
    case DW_FORM_strp: return string_at(unit->file, DEBUG_STR, value.number);
    case DW_FORM_line_strp: return string_at(unit->file, DEBUG_LINE_STR, value.number);
    case DW_FORM_strp_sup:
    case DW_FORM_GNU_strp_alt: return string_at(unit->file->shared, DEBUG_STR, value.number);
    case DW_FORM_strx:
    case DW_FORM_strx1:
    case DW_FORM_strx2:
    case DW_FORM_strx3:
    case DW_FORM_strx4:
    case DW_FORM_GNU_str_index:
        return string_at(unit->file, DEBUG_STR,
                         table_entry(unit->string_offsets, value.number, unit->encoding.offset_size));
    default: return NULL;
    }
}

struct cursor entry_block(const struct entry *entry, enum attribute attribute)
{
    struct value value = entry_has(entry, attribute) ? entry->values[attribute] : (struct value){0};
    struct cursor block = dwarf_file_cursor(entry->unit->file, DEBUG_INFO, value.number);
    uint64_t size = value.form == DW_FORM_exprloc  ? cursor_uleb(&block)
                    : value.form == DW_FORM_block1 ? cursor_u8(&block)
                                                   : 0;
    return cursor_take(&block, size);
}

uint64_t unit_address(const struct unit *unit, uint64_t index)
{
    return table_entry(unit->addresses, index, unit->encoding.address_size);
}

bool entry_is_address(const struct entry *entry, enum attribute attribute)
{
    uint64_t form = entry->values[attribute].form;
    return form == DW_FORM_addr || form == DW_FORM_addrx || (form >= DW_FORM_addrx1 && form <= DW_FORM_addrx4) ||
           form == DW_FORM_GNU_addr_index || form == FORM_LLVM_ADDRX_OFFSET;
}

uint64_t entry_address(const struct entry *entry, enum attribute attribute)
{
    struct value value = entry->values[attribute];
    if (value.form == FORM_LLVM_ADDRX_OFFSET)
        return unit_address(entry->unit, value.number >> 32) + (uint32_t)value.number;
    return value.form == DW_FORM_addr ? value.number : unit_address(entry->unit, value.number);
}

static struct entry_place place_in(struct dwarf_file *file, uint64_t offset)
{
    return (struct entry_place){file ? vector_covering(&file->units, offset) : NULL, offset};
}

struct entry_place entry_reference(const struct entry *entry, enum attribute attribute)
{
    if (!entry_has(entry, attribute))
        return (struct entry_place){0};
    struct unit *unit = entry->unit;
    struct value value = entry->values[attribute];
    switch (value.form) {
    case DW_FORM_ref1:
    case DW_FORM_ref2:
    case DW_FORM_ref4:
    case DW_FORM_ref8:
    case DW_FORM_ref_udata: return (struct entry_place){unit, unit->start + value.number};
    case DW_FORM_ref_addr: return place_in(unit->file, value.number);
    case DW_FORM_ref_sup4:
    case DW_FORM_ref_sup8:
    case DW_FORM_GNU_ref_alt: return place_in(unit->file->shared, value.number);
    default: return (struct entry_place){0};
    }
}
