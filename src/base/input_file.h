/* An input, mapped into memory and read in place. */
#pragma once

#include <sys/stat.h>

#include "base/cursor.h"
#include "base/error.h"

struct input_file {
    char *path;
    struct bytes bytes;
    struct stat status;
    bool is_mapped;
};

/* `-` is standard input. What cannot be mapped, such as a pipe, is first copied to a nameless file in $TMPDIR.
 * A folder opens as a file with no bytes. */
MUST_USE struct error *input_file_open(struct input_file *file, const char *path);
/* For files that pgen looks for by itself: false unless `path` is a regular file that can be read. */
bool input_file_try(struct input_file *file, const char *path);
/* Bytes that the caller owns, as if they were a file. */
struct input_file input_file_from_memory(const char *path, struct bytes bytes);
void input_file_close(struct input_file *file);

bool input_file_starts_with(const struct input_file *file, const char *magic);

/* Maps the pages of `part` now, as the CPU prefetches nothing from a page that is not mapped. */
void input_file_prefetch(struct bytes part);
/* Stops the pages of `part` from counting as resident. They can still be read. */
void input_file_release(const struct input_file *file, struct bytes part);
