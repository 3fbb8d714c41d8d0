#include "elf/contents.h"

#include <gelf.h>
#include <sys/mman.h>

#include "base/compression.h"
#include "elf/symbols.h"

enum method { METHOD_ZLIB = 1, METHOD_ZSTD = 2 };
/* No stream of either method can claim more than this many bytes for each of its own. */
enum { BEST_ZLIB_RATIO = 1032, BEST_ZSTD_RATIO = 32768 };

const struct section *contents_find(const struct image *image, const char *name)
{
    AUTO_FREE char *plain = memory_printf(".debug_%s", name), *packed = memory_printf(".zdebug_%s", name);
    const struct section *largest = NULL; /* a .dwo file may have one more for each type unit */
    vector_each (section, &image->sections) {
        bool is_named = strcmp(section->name, plain) == 0 || strcmp(section->name, packed) == 0;
        if (is_named && section->bytes.size > (largest ? largest->bytes.size : 0))
            largest = section;
    }
    return largest;
}

bool contents_are_compressed(const struct section *section)
{
    return (section->flags & SHF_COMPRESSED) || text_starts_with(section->name, ".zdebug");
}

static void make_copy(struct contents *contents, size_t size)
{
    contents->copy = memory_map(size);
    madvise(contents->copy, size, MADV_HUGEPAGE); /* faulting in small pages would take as long as inflating */
    contents->bytes = (struct bytes){contents->copy, size};
}

/* libelf cannot be asked for this: it lacks zstd, and libdeflate is twice as fast as its zlib. */
struct error *contents_inflate(struct contents *contents, const struct image *image, const struct section *section)
{
    *contents = (struct contents){.bytes = section->bytes};
    if (!contents_are_compressed(section))
        return NULL;
    struct cursor packed = cursor_over(section->bytes);
    uint64_t method = METHOD_ZLIB, size;
    if (section->flags & SHF_COMPRESSED) {
        size_t word = image->is_64_bit ? 8 : 4;
        method = (uint32_t)cursor_uint(&packed, word);
        size = cursor_uint(&packed, word);
        cursor_skip(&packed, word);
    } else {
        cursor_skip(&packed, strlen("ZLIB"));
        size = __builtin_bswap64(cursor_u64(&packed));
    }
    if (size > MAX_SECTION_SIZE)
        return error_hint(error_new(image->file.path, "%s inflates to more than %d GiB, which is pgen's limit",
                                    section->name, (int)(MAX_SECTION_SIZE >> 30)),
                          "build with -gline-tables-only -fdebug-info-for-profiling, or with -gsplit-dwarf");
    if (packed.failed || (method != METHOD_ZLIB && method != METHOD_ZSTD) ||
        size / (method == METHOD_ZLIB ? BEST_ZLIB_RATIO : BEST_ZSTD_RATIO) > cursor_left(&packed))
        return image_damaged(image, section->name);
    make_copy(contents, size);
    bool done = (method == METHOD_ZSTD ? zstd_inflate : zlib_inflate)(cursor_rest(packed), contents->copy, size);
    input_file_release(&image->file, image->file.bytes); /* also what other threads have inflated so far */
    return done ? NULL : image_damaged(image, section->name);
}

/* Debug sections hold plain addresses and offsets; other kinds are for thread-local variables. */
static size_t relocation_size(uint16_t machine, uint64_t type)
{
    if (machine == EM_X86_64)
        return type == R_X86_64_64 ? 8 : type == R_X86_64_32 ? 4 : 0;
    if (machine == EM_AARCH64)
        return type == R_AARCH64_ABS64 ? 8 : type == R_AARCH64_ABS32 ? 4 : 0;
    return 0;
}

static void apply_relocations(struct contents *contents, const struct image *image, const struct section *table)
{
    struct bytes original = contents->bytes;
    if (!contents->copy) {
        make_copy(contents, original.size);
        memcpy(contents->copy, original.data, original.size);
    }
    Elf_Data *entries = image_section_data(image, table);
    Elf_Data *symbols = image_section_data(image, &image->sections.items[table->link]);
    GElf_Rela entry;
    for (int i = 0; gelf_getrela(entries, i, &entry); i++) {
        size_t size = relocation_size(image->machine, GELF_R_TYPE(entry.r_info));
        uint64_t value = symbols_address_of(image, symbols, GELF_R_SYM(entry.r_info)) + (uint64_t)entry.r_addend;
        if (size <= original.size && entry.r_offset <= original.size - size)
            memcpy(contents->copy + entry.r_offset, &value, size);
    }
}

void contents_relocate(struct contents *contents, const struct image *image, const struct section *section)
{
    if (!image->is_relocatable)
        return;
    vector_each (table, &image->sections)
        if (table->type == SHT_RELA && table->info == section - image->sections.items &&
            table->link < image->sections.count)
            apply_relocations(contents, image, table);
}

void contents_free(struct contents *contents)
{
    memory_unmap(contents->copy, contents->bytes.size);
    *contents = (struct contents){0};
}
