/* The debug sections of one file, and the compilation units in them (DWARF 5, section 7.5.1). */
#pragma once

#include "base/interval.h"
#include "base/parallel.h"
#include "elf/contents.h"
#include "elf/dwarf/abbreviation.h"

enum debug_section {
    DEBUG_INFO,
    DEBUG_STR,
    DEBUG_LINE,
    DEBUG_ABBREV,
    DEBUG_STR_OFFSETS,
    DEBUG_LINE_STR,
    DEBUG_ADDR,
    DEBUG_RANGES,
    DEBUG_RNGLISTS,
    DEBUG_SECTION_COUNT,
};

struct unit {
    uint64_t start, end; /* offsets in .debug_info */
    struct dwarf_file *file;
    struct encoding encoding;
    struct cursor entries; /* from the root on */
    uint64_t abbreviations_offset;
    struct abbreviations *_Atomic abbreviations; /* read on first use, by whichever thread */

    /* From the root entry. Each table starts at this unit's part of its section. */
    struct bytes addresses, string_offsets, range_offsets, ranges;
    uint64_t base_address, lines_offset, dwo_id, dwo_ranges_base;
    const char *producer, *folder, *dwo_name;
    bool has_lines, is_assembly;
    struct intervals code;

    const struct unit *skeleton; /* of a unit in a .dwo file: the stub in the binary, which has its addresses */
    struct split_unit *split;    /* the other way round, once it is loaded */
};

struct dwarf_file {
    const struct image *image;
    struct contents sections[DEBUG_SECTION_COUNT];
    VECTOR(struct unit) units;
    struct dwarf_file *shared; /* what dwz moved to a file of its own */
};

/* Loads the sections whose names end in `suffix`. */
MUST_USE struct error *dwarf_file_load(struct dwarf_file *file, const struct image *image, const char *suffix,
                                       const struct workers *workers);
/* Lists the units and reads their roots. `skeleton` is NULL except for a .dwo file. */
MUST_USE struct error *dwarf_file_index(struct dwarf_file *file, const struct unit *skeleton,
                                        const struct workers *workers);
void dwarf_file_free(struct dwarf_file *file);

static inline struct cursor dwarf_file_cursor(const struct dwarf_file *file, enum debug_section section,
                                              uint64_t offset)
{
    return cursor_ahead(cursor_over(file->sections[section].bytes), offset);
}

/* Reads the length that opens a unit or a table, and splits off what it covers. */
struct cursor dwarf_take_length(struct cursor *cursor, uint8_t *offset_size);
/* Replaces the contents of `table`, as far as `last_code` if that is not 0. False if they are damaged. */
bool unit_read_abbreviations(struct abbreviations *table, const struct unit *unit, uint64_t last_code);
/* A copy that stays with the unit, for any thread. NULL if they are damaged. */
const struct abbreviations *unit_abbreviations(struct unit *unit);
MUST_USE struct error *unit_damaged(const struct unit *unit);
