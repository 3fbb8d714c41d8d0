/* Finding the file that holds a stripped binary's debug info, in the places that gdb looks. */
#pragma once

#include "elf/image.h"

#define SYSTEM_DEBUG_FOLDER "/usr/lib/debug"

bool debug_file_has_dwarf(const struct image *image);
/* By build id, then by .gnu_debuglink. A file of another build is passed over. */
bool debug_file_find(struct image *found, const struct image *binary, const char *debug_folder);
/* The file that dwz moved shared entries to. `*wanted` is its stated path, or NULL if `image` needs none. */
bool debug_file_find_shared(struct image *found, const struct image *image, const char *debug_folder,
                            const char **wanted);
/* `name` in the folder that really holds `image`, unless it is absolute. The caller frees it. */
char *debug_file_beside(const struct image *image, const char *name);
