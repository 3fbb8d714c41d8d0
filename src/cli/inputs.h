/* The operands, told apart by their contents. */
#pragma once

#include "cli/options.h"
#include "profile/count/program.h"

/* Those on disk are left unmapped, as there may be thousands. */
struct input_files {
    VECTOR_FIELDS(struct input_file);
};

struct inputs {
    struct input_files recordings;   /* and counts files */
    struct input_files memory_files; /* MemProf profiles */
    VECTOR(struct program *) programs;
    VECTOR(struct stat) identities; /* of every file that is read */
};

/* Free the inputs even if this fails. */
MUST_USE struct error *inputs_open(struct inputs *inputs, const struct options *options, struct workers *workers);
/* Hands over one of the input files, mapped. */
MUST_USE struct error *inputs_take(struct input_file *file, struct input_file *kept);
void inputs_remember(struct inputs *inputs, const struct input_file *file);
/* Whether writing to `path` would replace an input. */
bool inputs_include(const struct inputs *inputs, const char *path);
/* The error for a file that is of no kind that pgen reads. */
MUST_USE struct error *inputs_unrecognized(const struct input_file *file);
void inputs_free(struct inputs *inputs);
