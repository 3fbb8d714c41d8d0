/* A binary with the readers that counting and building need. */
#pragma once

#include "disasm/code.h"
#include "elf/binary.h"
#include "elf/dwarf/source_map.h"

struct program {
    struct binary binary;
    struct code code; /* without the PLT, which has no source */
    const struct workers *workers;
    struct dwarf *dwarf; /* opened on first use */
};

/* Takes over `file`. The program must not move afterwards. Close it even if this fails. */
MUST_USE struct error *program_open(struct program *program, struct input_file *file, const char *debug_folder,
                                    const struct workers *workers);
MUST_USE struct error *program_read_source(struct source_map *map, struct program *program, struct source_query query);
MUST_USE struct error *program_read_variables(struct source_variables *variables, struct program *program);
MUST_USE struct error *program_find_producer(const char **producer, struct program *program, uint64_t address);
/* The code from the nearest symbol at or below `address` to the next; empty if there is no such symbol. */
struct interval program_symbol_extent(const struct program *program, uint64_t address);
/* Whether the code can run straight from the instruction at `from` to the one at `to`. */
bool program_can_run(const struct program *program, struct code_reader *reader, uint64_t from, uint64_t to);
void program_close(struct program *program);
