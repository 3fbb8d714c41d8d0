#include "elf/image.h"

#include <gelf.h>
#include <pthread.h>

/* Debug info marks discarded code with address 0, so made-up addresses start higher. */
enum { MODULE_BASE = 0x1000 };

bool image_recognizes(const struct input_file *file)
{
    return input_file_starts_with(file, ELFMAG);
}

struct error *image_damaged(const struct image *image, const char *part)
{
    return error_hint(error_new(image->file.path, "is damaged or cut short: cannot read its %s", part),
                      "copy it again, or build it again");
}

static struct cursor file_part(const struct image *image, uint64_t offset, uint64_t size)
{
    return cursor_slice(cursor_over(image->file.bytes), offset, size);
}

/* GNU ld does not pad an id of an odd size, and gelf_getnote would refuse that note. */
static void read_build_id(struct image *image, Elf_Data *data)
{
    if (!data || !data->d_buf)
        return;
    size_t alignment = data->d_type == ELF_T_NHDR8 ? 8 : 4;
    for (struct cursor notes = cursor_over((struct bytes){data->d_buf, data->d_size}); cursor_left(&notes) > 0;) {
        uint64_t name_size = cursor_u32(&notes), size = cursor_u32(&notes), type = cursor_u32(&notes);
        struct cursor name = cursor_take(&notes, name_size);
        cursor_skip(&notes, -(sizeof(GElf_Nhdr) + name_size) % alignment);
        struct cursor payload = cursor_take(&notes, size);
        if (!notes.failed && type == NT_GNU_BUILD_ID && name_size == sizeof "GNU" && !memcmp(name.at, "GNU", name_size))
            image->build_id = build_id_from(cursor_rest(payload));
        cursor_skip(&notes, -size % alignment);
    }
}

static struct error *read_segments(struct image *image)
{
    size_t count;
    if (elf_getphdrnum(image->elf, &count) != 0)
        return image_damaged(image, "segments");
    for (size_t i = 0; i < count; i++) {
        GElf_Phdr header;
        if (!gelf_getphdr(image->elf, (int)i, &header) || header.p_vaddr + header.p_filesz < header.p_vaddr)
            return image_damaged(image, "segments");
        if (header.p_type == PT_LOAD)
            vector_push(&image->segments,
                        (struct segment){header.p_vaddr, header.p_vaddr + header.p_filesz,
                                         header.p_vaddr + header.p_memsz, header.p_offset, header.p_flags & PF_X});
        if (header.p_type == PT_NOTE && !image->build_id.size && image->sections.count == 0)
            read_build_id(image,
                          elf_getdata_rawchunk(image->elf, (int64_t)header.p_offset, header.p_filesz, ELF_T_NHDR));
    }
    return NULL;
}

static struct error *read_sections(struct image *image, const GElf_Ehdr *file_header)
{
    size_t count, names;
    if (elf_getshdrnum(image->elf, &count) != 0 || elf_getshdrstrndx(image->elf, &names) != 0 ||
        count < file_header->e_shnum)
        return image_damaged(image, "sections");
    for (size_t i = 0; i < count; i++) {
        GElf_Shdr header;
        if (!gelf_getshdr(elf_getscn(image->elf, i), &header))
            return image_damaged(image, "sections");
        bool is_stored = header.sh_type != SHT_NOBITS && header.sh_type != SHT_NULL;
        struct cursor bytes = file_part(image, is_stored ? header.sh_offset : 0, is_stored ? header.sh_size : 0);
        if (bytes.failed || header.sh_addr + header.sh_size < header.sh_addr)
            return image_damaged(image, "sections");
        vector_push(&image->sections, (struct section){
                                          .start = header.sh_addr,
                                          .end = header.sh_addr + header.sh_size,
                                          .name = elf_strptr(image->elf, names, header.sh_name) ?: "",
                                          .type = header.sh_type,
                                          .link = header.sh_link,
                                          .info = header.sh_info,
                                          .flags = header.sh_flags,
                                          .alignment = header.sh_addralign,
                                          .bytes = cursor_rest(bytes),
                                      });
        if (header.sh_type == SHT_NOTE && !image->build_id.size)
            read_build_id(image, image_section_data(image, vector_last(&image->sections)));
    }
    return NULL;
}

static void place_section(struct section *section, uint64_t *next)
{
    uint32_t size = (uint32_t)(section->end - section->start);
    section->start = roundup(*next, 16UL);
    *next = section->end = section->start + size;
}

/* perf records where a module's .text went, and nothing about its other sections. */
static void lay_out_module(struct image *image)
{
    uint64_t next = MODULE_BASE;
    const struct section *text = NULL;
    vector_each (section, &image->sections) {
        if (!text && strcmp(section->name, ".text") == 0) {
            place_section(section, &next);
            vector_push(&image->segments, (struct segment){section->start, section->end, section->end, 0, true});
            text = section;
        }
    }
    vector_each (section, &image->sections)
        if (section != text && (section->flags & SHF_ALLOC))
            place_section(section, &next);
}

static void start_libelf(void)
{
    elf_version(EV_CURRENT);
}

struct error *image_open(struct image *image, struct input_file *file)
{
    static pthread_once_t started = PTHREAD_ONCE_INIT;
    pthread_once(&started, start_libelf);
    *image = (struct image){.file = *file};
    *file = (struct input_file){0};
    if (!image_recognizes(&image->file))
        return error_new(image->file.path, "is not an ELF file");
    image->elf = elf_memory((char *)image->file.bytes.data, image->file.bytes.size);
    GElf_Ehdr header;
    if (!gelf_getehdr(image->elf, &header))
        return image_damaged(image, "header");
    if (header.e_ident[EI_DATA] != ELFDATA2LSB)
        return error_hint(error_new(image->file.path, "is for a big-endian processor"),
                          "pgen reads little-endian binaries for x86 and AArch64");
    image->machine = header.e_machine;
    image->is_64_bit = header.e_ident[EI_CLASS] == ELFCLASS64;
    image->is_relocatable = header.e_type == ET_REL;
    TRY(read_sections(image, &header));
    TRY(read_segments(image));
    if (image->is_relocatable)
        lay_out_module(image);
    return NULL;
}

bool image_try(struct image *image, const char *path)
{
    struct input_file file;
    *image = (struct image){0};
    if (!input_file_try(&file, path))
        return false;
    struct error *error = image_open(image, &file);
    if (!error)
        return true;
    error_free(error);
    image_close(image);
    return false;
}

void image_close(struct image *image)
{
    elf_end(image->elf);
    input_file_close(&image->file);
    vector_free(&image->segments);
    vector_free(&image->sections);
    *image = (struct image){0};
}

const struct section *image_section(const struct image *image, const char *name)
{
    vector_each (section, &image->sections)
        if (section->bytes.size > 0 && strcmp(section->name, name) == 0)
            return section;
    return NULL;
}

const struct section *image_section_at(const struct image *image, uint64_t address)
{
    vector_each (section, &image->sections)
        if ((section->flags & SHF_ALLOC) && address - section->start < section->bytes.size)
            return section;
    return NULL;
}

void *image_section_data(const struct image *image, const struct section *section)
{
    if (section->flags & SHF_COMPRESSED)
        return NULL;
    return elf_getdata(elf_getscn(image->elf, (size_t)(section - image->sections.items)), NULL);
}
