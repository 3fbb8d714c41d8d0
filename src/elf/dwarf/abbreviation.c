#include "elf/dwarf/abbreviation.h"

#include <dwarf.h>

#include "base/sort.h"

enum { GNU_DISCRIMINATOR = 0x2136, MAX_ATTRIBUTES = 256 };

static enum attribute attribute_of(uint64_t name)
{
    switch (name) {
    case DW_AT_name: return AT_NAME;
    case DW_AT_linkage_name:
    case DW_AT_MIPS_linkage_name: return AT_LINKAGE_NAME;
    case DW_AT_low_pc: return AT_LOW_PC;
    case DW_AT_high_pc: return AT_HIGH_PC;
    case DW_AT_ranges: return AT_RANGES;
    case DW_AT_abstract_origin: return AT_ABSTRACT_ORIGIN;
    case DW_AT_specification: return AT_SPECIFICATION;
    case DW_AT_decl_line: return AT_DECL_LINE;
    case DW_AT_decl_file: return AT_DECL_FILE;
    case DW_AT_location: return AT_LOCATION;
    case DW_AT_call_column: return AT_CALL_COLUMN;
    case DW_AT_call_line: return AT_CALL_LINE;
    case GNU_DISCRIMINATOR: return AT_DISCRIMINATOR;
    case DW_AT_language: return AT_LANGUAGE;
    case DW_AT_producer: return AT_PRODUCER;
    case DW_AT_stmt_list: return AT_STMT_LIST;
    case DW_AT_comp_dir: return AT_COMP_DIR;
    case DW_AT_dwo_name:
    case DW_AT_GNU_dwo_name: return AT_DWO_NAME;
    case DW_AT_GNU_dwo_id: return AT_DWO_ID;
    case DW_AT_addr_base:
    case DW_AT_GNU_addr_base: return AT_ADDR_BASE;
    case DW_AT_str_offsets_base: return AT_STR_OFFSETS_BASE;
    case DW_AT_rnglists_base: return AT_RNGLISTS_BASE;
    case DW_AT_GNU_ranges_base: return AT_GNU_RANGES_BASE;
    default: return AT_OTHER;
    }
}

uint8_t form_size(uint64_t form, struct encoding encoding)
{
    switch (form) {
    case DW_FORM_flag_present:
    case DW_FORM_implicit_const: return 0;
    case DW_FORM_data1:
    case DW_FORM_ref1:
    case DW_FORM_flag:
    case DW_FORM_strx1:
    case DW_FORM_addrx1: return 1;
    case DW_FORM_data2:
    case DW_FORM_ref2:
    case DW_FORM_strx2:
    case DW_FORM_addrx2: return 2;
    case DW_FORM_strx3:
    case DW_FORM_addrx3: return 3;
    case DW_FORM_data4:
    case DW_FORM_ref4:
    case DW_FORM_ref_sup4:
    case DW_FORM_strx4:
    case DW_FORM_addrx4: return 4;
    case DW_FORM_data8:
    case DW_FORM_ref8:
    case DW_FORM_ref_sig8:
    case DW_FORM_ref_sup8: return 8;
    case DW_FORM_data16: return 16;
    case DW_FORM_addr: return encoding.address_size;
    case DW_FORM_ref_addr: return encoding.version == 2 ? encoding.address_size : encoding.offset_size;
    case DW_FORM_strp:
    case DW_FORM_line_strp:
    case DW_FORM_strp_sup:
    case DW_FORM_sec_offset:
    case DW_FORM_GNU_ref_alt:
    case DW_FORM_GNU_strp_alt: return encoding.offset_size;
    default: return VARIABLE_SIZE;
    }
}

static void read_shapes(struct abbreviations *table, struct abbreviation *abbreviation, struct cursor *cursor,
                        struct encoding encoding)
{
    bool has_line = false, is_declaration = false;
    for (;;) {
        uint64_t name = cursor_uleb(cursor), form = cursor_uleb(cursor);
        if (name == 0 && form == 0)
            break;
        struct attribute_shape shape = {
            .implicit_value = form == DW_FORM_implicit_const ? cursor_sleb(cursor) : 0,
            .form = (uint16_t)form,
            .attribute = (uint8_t)attribute_of(name),
            .size = form_size((uint16_t)form, encoding),
        };
        vector_push(&table->shapes, shape);
        has_line |= name == DW_AT_decl_line;
        is_declaration |= name == DW_AT_declaration;
        if (shape.attribute == AT_LOW_PC || shape.attribute == AT_RANGES)
            abbreviation->is_function_with_code = abbreviation->tag == DW_TAG_subprogram;
        if (shape.size != VARIABLE_SIZE) {
            abbreviation->final_size += shape.size;
        } else {
            vector_push(&table->leaps, (struct leap){(uint16_t)abbreviation->final_size, shape.form});
            abbreviation->leap_count++;
            abbreviation->final_size = 0;
        }
        if (++abbreviation->count > MAX_ATTRIBUTES) /* attributes may take no bytes, and so cost time without bound */
            cursor_fail(cursor);
    }
    /* Even with line tables alone, clang gives lines to the functions that a unit only calls. */
    table->has_declaration_lines |= has_line && !is_declaration;
}

bool abbreviations_read(struct abbreviations *table, struct cursor cursor, struct encoding encoding, uint64_t last_code)
{
    while (cursor_left(&cursor) > 0) {
        struct abbreviation abbreviation = {.code = cursor_uleb(&cursor),
                                            .first = (uint32_t)table->shapes.count,
                                            .first_leap = (uint32_t)table->leaps.count};
        if (abbreviation.code == 0)
            break;
        abbreviation.tag = (uint16_t)cursor_uleb(&cursor);
        abbreviation.has_children = cursor_u8(&cursor);
        read_shapes(table, &abbreviation, &cursor, encoding);
        vector_push(table, abbreviation);
        if (abbreviation.code == last_code)
            break;
    }
    vector_sort_by(table, code);
    return !cursor.failed;
}

const struct abbreviation *abbreviations_search(const struct abbreviations *table, uint64_t code)
{
    const struct abbreviation *found = vector_floor(table, code, code);
    return found && found->code == code ? found : NULL;
}

void abbreviations_free(struct abbreviations *table)
{
    vector_free(&table->shapes);
    vector_free(&table->leaps);
    vector_free(table);
}
