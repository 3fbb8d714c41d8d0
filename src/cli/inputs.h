/* The operands, told apart by their contents. */
#pragma once

#include "cli/options.h"
#include "profile/count/program.h"

struct inputs {
    VECTOR(struct input_file)
    recordings; /* and counts files; those on disk are left unmapped, as there may be thousands */
    VECTOR(struct program *) programs;
    VECTOR(struct stat) identities; /* of every file that is read */
};

/* Free the inputs even if this fails. */
MUST_USE struct error *inputs_open(struct inputs *inputs, const struct options *options, struct workers *workers);
/* Hands over a recording's file, mapped. */
MUST_USE struct error *inputs_take_recording(struct input_file *file, struct inputs *inputs, size_t index);
void inputs_remember(struct inputs *inputs, const struct input_file *file);
/* Whether writing to `path` would replace an input. */
bool inputs_include(const struct inputs *inputs, const char *path);
/* The error for a file that is of no kind that pgen reads. */
MUST_USE struct error *inputs_unrecognized(const struct input_file *file);
void inputs_free(struct inputs *inputs);
