/* The symbol table. */
#pragma once

#include "elf/image.h"

struct symbol {
    uint64_t start, end;
    const char *name;
    bool is_local;
    bool is_function; /* as opposed to a bare label, among code */
};

/* By address, and at one address in the table's order. */
struct symbols {
    VECTOR_FIELDS(struct symbol);
};

enum symbol_kind { SYMBOLS_IN_CODE, SYMBOLS_IN_DATA };

bool symbols_are_present(const struct image *image);
/* The defined symbols of .symtab or, failing that, .dynsym. */
struct symbols symbols_read(const struct image *image, enum symbol_kind kind);
/* The slots of the GOT, each named for the function that is bound to it. `code` names those that a resolver picks. */
struct symbols symbols_read_slots(const struct image *image, const struct symbols *code);
/* Looks through the whole table. `address` may be NULL. */
bool symbols_find(const struct image *image, const char *name, uint64_t *address);
/* The first of the nearest symbols at or below `address`, or NULL. */
const struct symbol *symbols_nearest(const struct symbols *symbols, uint64_t address);
/* The address of the symbol with this index in .symtab, for relocations. */
uint64_t symbols_address_of(const struct image *image, void *table_data, size_t index);
