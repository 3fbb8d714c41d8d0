/* The formats that pgen writes. Each is a row in formats.c and a maker in one of the make_*.c. */
#pragma once

#include "base/buffer.h"
#include "cli/inputs.h"
#include "profile/count/choice.h"
#include "profile/count/program.h"

/* What a format is given for one binary. */
struct order {
    const struct options *options;
    struct program *program;     /* NULL if there are only MemProf profiles to merge */
    const struct choice *choice; /* it has no event if all came from counts files */
    const struct census *census; /* its tables are gone, unless the format is raw */
    uint32_t target;
    const struct input_files *memory_files;
};

/* What it makes of that. */
struct product {
    struct buffer contents;
    struct buffer notes;    /* closing lines about the profile */
    struct buffer report;   /* what was asked for on standard output */
    struct buffer consumer; /* a command that uses the file, up to its name */
    bool uses_accesses;
};

enum format_trait {
    FORMAT_IS_TEXT = 1,
    FORMAT_HAS_CONTEXTS = 2,
    FORMAT_IS_RAW = 4, /* it holds every event as it was counted, with the weights not applied */
    FORMAT_IS_MEMPROF = 8,
    FORMAT_HAS_MISPREDICTIONS = 16,
};

typedef struct error *format_maker(struct product *product, const struct order *order);
format_maker make_llvm_extbinary, make_llvm_text, make_llvm_binary, make_gcc, make_bolt, make_bolt_preaggregated,
    make_symbol_order, make_memprof, make_memprof_yaml, make_fleet_file, make_counts_file;

struct format {
    const char *name, *extension, *help;
    unsigned traits;
    format_maker *make;
};

extern const struct format formats[];
extern const size_t format_count;

/* NULL if there is none. */
const struct format *format_find(const char *name);
MUST_USE struct error *format_unknown(const char *name);
void product_free(struct product *product);
