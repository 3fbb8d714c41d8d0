/* Abbreviations: the shapes that a unit's entries refer to by number (DWARF 5, section 7.5.3). */
#pragma once

#include "base/cursor.h"
#include "base/vector.h"

/* The attributes that pgen reads. */
enum attribute {
    AT_NAME,
    AT_LINKAGE_NAME,
    AT_LOW_PC,
    AT_HIGH_PC,
    AT_RANGES,
    AT_ABSTRACT_ORIGIN,
    AT_SPECIFICATION,
    AT_DECL_LINE,
    AT_DECL_FILE,
    AT_LOCATION,
    AT_CALL_LINE,
    AT_CALL_COLUMN,
    AT_DISCRIMINATOR,
    AT_LANGUAGE,
    AT_PRODUCER,
    AT_STMT_LIST,
    AT_COMP_DIR,
    AT_DWO_NAME,
    AT_DWO_ID,
    AT_ADDR_BASE,
    AT_STR_OFFSETS_BASE,
    AT_RNGLISTS_BASE,
    AT_GNU_RANGES_BASE,
    AT_OTHER,
};

/* What the sizes of values depend on. */
struct encoding {
    uint16_t version;
    uint8_t address_size, offset_size;
};

enum { VARIABLE_SIZE = 0xff };

struct attribute_shape {
    int64_t implicit_value;
    uint16_t form;
    uint8_t attribute;
    uint8_t size; /* in bytes, or VARIABLE_SIZE */
};

/* Some bytes of values with fixed sizes, and then one value without. */
struct leap {
    uint16_t size, form;
};

struct abbreviation {
    uint64_t code;
    uint32_t first, count;           /* its attributes, in the table's `shapes` */
    uint32_t first_leap, leap_count; /* how to skip them, in the table's `leaps`... */
    uint32_t final_size;             /* ...and then so many bytes */
    uint16_t tag;
    bool has_children, is_function_with_code;
};

struct abbreviations {
    VECTOR_FIELDS(struct abbreviation); /* by code */
    VECTOR(struct attribute_shape) shapes;
    VECTOR(struct leap) leaps;
    bool has_declaration_lines;
};

/* Reads the table at `cursor`, or only as far as `last_code` if that is not 0. False if it is damaged. */
bool abbreviations_read(struct abbreviations *table, struct cursor cursor, struct encoding encoding,
                        uint64_t last_code);
const struct abbreviation *abbreviations_search(const struct abbreviations *table, uint64_t code);
void abbreviations_free(struct abbreviations *table);
uint8_t form_size(uint64_t form, struct encoding encoding);

/* NULL if there is none. Compilers number them from 1. */
static inline const struct abbreviation *abbreviations_find(const struct abbreviations *table, uint64_t code)
{
    return code - 1 < table->count && table->items[code - 1].code == code ? &table->items[code - 1]
                                                                          : abbreviations_search(table, code);
}
