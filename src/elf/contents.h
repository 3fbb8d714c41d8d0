/* The contents of debug sections, ready to parse: inflated and, in a kernel module, relocated. */
#pragma once

#include "elf/image.h"

/* A section may inflate to this size. The largest programs have a few GiB of .debug_info. */
#define MAX_SECTION_SIZE (UINT64_C(16) << 30)

struct contents {
    struct bytes bytes;
    uint8_t *copy; /* what `bytes` points to, unless that is the file */
};

/* The section ".debug_NAME", or ".zdebug_NAME" as old tools call a compressed one. */
const struct section *contents_find(const struct image *image, const char *name);
bool contents_are_compressed(const struct section *section);
/* Threads may inflate different sections of one image at once. */
MUST_USE struct error *contents_inflate(struct contents *contents, const struct image *image,
                                        const struct section *section);
void contents_relocate(struct contents *contents, const struct image *image, const struct section *section);
void contents_free(struct contents *contents);
