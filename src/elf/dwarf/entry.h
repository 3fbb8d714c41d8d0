/* Debugging information entries, and the values of their attributes (DWARF 5, sections 7.5.2 to 7.5.6). */
#pragma once

#include <dwarf.h>

#include "elf/dwarf/unit.h"

struct value {
    uint64_t number; /* for a string or a block in the entry itself, its offset in .debug_info */
    uint64_t form;
};

struct entry {
    struct unit *unit;
    uint32_t present; /* a bit for each enum attribute */
    struct value values[AT_OTHER + 1];
};

/* Where an entry is. `unit` is NULL for none. */
struct entry_place {
    struct unit *unit;
    uint64_t offset; /* in .debug_info */
};

/* Reads a value whose size is not known beforehand. An unknown form fails the cursor. */
struct value entry_read_variable(const struct unit *unit, uint64_t form, struct cursor *cursor);

/* Steps over the attributes of an entry whose code has been read. Most entries are only ever skipped. */
static inline __attribute__((always_inline)) void entry_skip(const struct unit *unit, const struct abbreviations *table,
                                                             const struct abbreviation *abbreviation,
                                                             struct cursor *cursor)
{
    for (uint32_t i = 0; i < abbreviation->leap_count; i++) {
        struct leap leap = table->leaps.items[abbreviation->first_leap + i];
        cursor_skip(cursor, leap.size);
        if (leap.form == DW_FORM_exprloc || leap.form == DW_FORM_addrx || leap.form == DW_FORM_loclistx ||
            leap.form == DW_FORM_rnglistx) {
            uint64_t number = cursor_uleb(cursor);
            cursor_skip(cursor, leap.form == DW_FORM_exprloc ? number : 0);
        } else {
            struct cursor escaping = *cursor; /* lets the caller's cursor stay in registers */
            entry_read_variable(unit, leap.form, &escaping);
            *cursor = escaping;
        }
    }
    cursor_skip(cursor, abbreviation->final_size);
}

/* Reads the entry at `cursor`, from its code on. False if it is damaged, or only the end of a list of children. */
bool entry_read(struct entry *entry, struct unit *unit, const struct abbreviations *table, struct cursor *cursor);
/* `table` is that of its unit, or NULL if that is not at hand. */
bool entry_read_at(struct entry *entry, struct entry_place place, const struct abbreviations *table);

static inline bool entry_has(const struct entry *entry, enum attribute attribute)
{
    return entry->present >> attribute & 1;
}

/* 0 if the attribute is missing. */
static inline uint64_t entry_number(const struct entry *entry, enum attribute attribute)
{
    return entry_has(entry, attribute) ? entry->values[attribute].number : 0;
}

/* NULL if the attribute is missing or points nowhere. */
const char *entry_string(const struct entry *entry, enum attribute attribute);
/* Empty unless the attribute is an expression. */
struct cursor entry_block(const struct entry *entry, enum attribute attribute);
bool entry_is_address(const struct entry *entry, enum attribute attribute);
uint64_t entry_address(const struct entry *entry, enum attribute attribute);
struct entry_place entry_reference(const struct entry *entry, enum attribute attribute);
/* An entry of the unit's part of .debug_addr. */
uint64_t unit_address(const struct unit *unit, uint64_t index);
