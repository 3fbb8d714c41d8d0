/* The formats that pgen writes. Each is a row in formats.c and a function that makes the file. */
#pragma once

#include "base/buffer.h"
#include "cli/options.h"
#include "profile/build/program.h"
#include "profile/count/counts.h"

/* What a format is given for one binary. */
struct order {
    const struct options *options;
    struct program *program;
    const struct counts *counts;
};

/* What it makes of that. */
struct product {
    struct buffer contents;
    struct buffer notes;  /* closing lines about the profile */
    const char *consumer; /* a command that uses the file, up to its name */
};

struct format {
    const char *name, *extension, *help;
    bool is_text;
    struct error *(*make)(struct product *product, const struct order *order);
};

/* NULL if there is none; a NULL `name` gives the default. */
const struct format *format_find(const char *name);
MUST_USE struct error *format_unknown(const char *name);
void format_print_help(FILE *out);
