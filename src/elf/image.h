/* One ELF file, read through libelf: its segments, sections and build id. */
#pragma once

#include "base/build_id.h"
#include "base/input_file.h"

struct segment {
    uint64_t start, end; /* the addresses of what it loads from the file */
    uint64_t memory_end; /* with the zeros after that */
    uint64_t offset;
    bool is_code;
};

struct section {
    uint64_t start, end; /* addresses */
    const char *name;
    uint32_t type, link, info;
    uint64_t flags, alignment;
    struct bytes bytes; /* as stored, so perhaps compressed; empty if the file does not hold them */
};

struct image {
    struct input_file file;
    struct Elf *elf;
    uint16_t machine; /* EM_X86_64 and so on */
    bool is_64_bit;
    bool is_relocatable; /* a kernel module or a .dwo file; pgen makes up its addresses, starting with .text */
    struct build_id build_id;
    VECTOR(struct segment) segments; /* PT_LOAD only */
    VECTOR(struct section) sections; /* by index */
};

bool image_recognizes(const struct input_file *file);
/* Takes over `file`. Close the image even if this fails. */
MUST_USE struct error *image_open(struct image *image, struct input_file *file);
/* For files that pgen looks for by itself: false, with nothing to close, unless `path` is a sound ELF file. */
bool image_try(struct image *image, const char *path);
void image_close(struct image *image);

/* NULL unless the file holds the contents of such a section. */
const struct section *image_section(const struct image *image, const char *name);
/* The loaded section whose stored bytes include `address`, or NULL. */
const struct section *image_section_at(const struct image *image, uint64_t address);
/* libelf's view of a section's entries, or NULL. */
void *image_section_data(const struct image *image, const struct section *section);
MUST_USE struct error *image_damaged(const struct image *image, const char *part);
