/* The line table of a unit (DWARF 5, section 6.2), cut down to the code that is wanted. */
#pragma once

#include "elf/binary.h"
#include "elf/dwarf/unit.h"

struct line_row {
    uint64_t start, end;
    uint32_t line, discriminator, column, file;
};

struct line_rows {
    VECTOR_FIELDS(struct line_row);
};

/* A range of code whose rows are wanted. */
struct line_request {
    uint64_t start, end;
    size_t function;     /* for the caller's use */
    size_t first, count; /* the answer: its rows, by address */
};

struct line_requests {
    VECTOR_FIELDS(struct line_request); /* disjoint, by address */
};

/* False if the table is damaged. */
bool lines_read(const struct unit *unit, const struct binary *binary, bool with_columns, struct line_requests *requests,
                struct line_rows *rows);
/* The lists of folders and files in the header, and how they are encoded; empty if that is damaged. */
struct cursor lines_file_lists(const struct unit *unit, struct encoding *encoding);
