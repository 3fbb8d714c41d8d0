#include "elf/symbols.h"

#include <gelf.h>

#include "base/sort.h"

struct symbol_walk {
    const struct image *image;
    Elf_Data *entries;
    struct bytes names; /* ends in a NUL */
    int next;
};

static const struct section *find_table(const struct image *image, uint32_t type)
{
    vector_each (section, &image->sections)
        if (section->type == type && section->link < image->sections.count)
            return section;
    return NULL;
}

bool symbols_are_present(const struct image *image)
{
    return find_table(image, SHT_SYMTAB);
}

static struct symbol_walk walk_table(const struct image *image, const struct section *table)
{
    struct bytes names = table ? image->sections.items[table->link].bytes : (struct bytes){0};
    if (names.size == 0 || names.data[names.size - 1] != '\0')
        return (struct symbol_walk){0};
    return (struct symbol_walk){image, image_section_data(image, table), names, 0};
}

static struct symbol_walk start_walk(const struct image *image)
{
    return walk_table(image, find_table(image, SHT_SYMTAB) ?: find_table(image, SHT_DYNSYM));
}

static const struct section *section_of(const struct image *image, const GElf_Sym *entry)
{
    bool is_ordinary = entry->st_shndx != SHN_UNDEF && entry->st_shndx < MIN(image->sections.count, SHN_LORESERVE);
    return is_ordinary ? &image->sections.items[entry->st_shndx] : NULL;
}

static uint64_t address_of(const struct image *image, const GElf_Sym *entry)
{
    const struct section *section = section_of(image, entry);
    return entry->st_value + (image->is_relocatable && section ? section->start : 0);
}

/* Passes over what is undefined or has no name. */
static bool next_entry(struct symbol_walk *walk, GElf_Sym *entry, const char **name)
{
    while (gelf_getsym(walk->entries, walk->next++, entry)) {
        if (entry->st_shndx != SHN_UNDEF && entry->st_name > 0 && entry->st_name < walk->names.size) {
            *name = (const char *)walk->names.data + entry->st_name;
            return true;
        }
    }
    return false;
}

struct symbols symbols_read(const struct image *image, enum symbol_kind kind)
{
    struct symbols symbols = {0};
    struct symbol_walk walk = start_walk(image);
    GElf_Sym entry;
    for (const char *name; next_entry(&walk, &entry, &name);) {
        const struct section *section = section_of(image, &entry);
        int type = GELF_ST_TYPE(entry.st_info);
        if (!section || !(section->flags & SHF_ALLOC) || type == STT_SECTION || type == STT_TLS ||
            kind != (section->flags & SHF_EXECINSTR ? SYMBOLS_IN_CODE : SYMBOLS_IN_DATA))
            continue;
        if (type == STT_NOTYPE && (name[0] == '$' || text_starts_with(name, ".L"))) /* the assembler's own marks */
            continue;
        uint64_t start = address_of(image, &entry);
        vector_push(&symbols, (struct symbol){
                                  .start = start,
                                  .end = start + MIN(entry.st_size, section->end - MIN(start, section->end)),
                                  .name = name,
                                  .is_local = GELF_ST_BIND(entry.st_info) == STB_LOCAL,
                                  .is_function = type == STT_FUNC || type == STT_GNU_IFUNC,
                              });
    }
    vector_sort_by(&symbols, start);
    return symbols;
}

static const char *name_bound_by(const GElf_Rela *relocation, const struct symbol_walk *dynamic,
                                 const struct symbols *code)
{
    GElf_Sym entry;
    uint64_t type = GELF_R_TYPE(relocation->r_info);
    if (type == R_X86_64_IRELATIVE || type == R_AARCH64_IRELATIVE) {
        const struct symbol *resolver = symbols_nearest(code, (uint64_t)relocation->r_addend);
        return resolver ? resolver->name : NULL;
    }
    bool is_slot = type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT || type == R_AARCH64_JUMP_SLOT ||
                   type == R_AARCH64_GLOB_DAT;
    return is_slot && gelf_getsym(dynamic->entries, (int)GELF_R_SYM(relocation->r_info), &entry) &&
                   entry.st_name < dynamic->names.size
               ? (const char *)dynamic->names.data + entry.st_name
               : NULL;
}

struct symbols symbols_read_slots(const struct image *image, const struct symbols *code)
{
    struct symbols slots = {0};
    struct symbol_walk dynamic = walk_table(image, find_table(image, SHT_DYNSYM));
    vector_each (section, &image->sections) {
        Elf_Data *relocations =
            section->type == SHT_RELA && (section->flags & SHF_ALLOC) ? image_section_data(image, section) : NULL;
        GElf_Rela relocation;
        for (int i = 0; gelf_getrela(relocations, i, &relocation); i++) {
            const char *name = name_bound_by(&relocation, &dynamic, code);
            if (name)
                vector_push(&slots, (struct symbol){relocation.r_offset, relocation.r_offset + 1, .name = name});
        }
    }
    vector_sort_by(&slots, start);
    return slots;
}

bool symbols_find(const struct image *image, const char *name, uint64_t *address)
{
    struct symbol_walk walk = start_walk(image);
    GElf_Sym entry;
    for (const char *candidate; next_entry(&walk, &entry, &candidate);) {
        if (candidate[0] == name[0] && strcmp(candidate, name) == 0) {
            if (address)
                *address = address_of(image, &entry);
            return true;
        }
    }
    return false;
}

const struct symbol *symbols_nearest(const struct symbols *symbols, uint64_t address)
{
    const struct symbol *symbol = vector_floor(symbols, start, address);
    while (symbol && symbol > symbols->items && symbol[-1].start == symbol->start)
        symbol--;
    return symbol;
}

uint64_t symbols_address_of(const struct image *image, void *table_data, size_t index)
{
    GElf_Sym entry;
    return gelf_getsym(table_data, (int)index, &entry) ? address_of(image, &entry) : 0;
}
