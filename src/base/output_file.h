/* Writing results so that a failure leaves the old files whole and no partial one. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

struct output_file {
    const char *path; /* `-` is standard output */
    struct buffer contents;
};

/* Writes each file under a temporary name, and renames them once all are complete. */
MUST_USE struct error *output_files_write(const struct output_file *files, size_t count);

/* Writes all of `bytes`; on failure errno says why. */
bool descriptor_write(int descriptor, struct bytes bytes);
void descriptor_close(const int *descriptor);
#define AUTO_CLOSE CLEANUP(descriptor_close)
