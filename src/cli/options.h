/* The command line. option_table.c defines the options. */
#pragma once

#include "cli/option_table.h"
#include "profile/count/counts_file.h"
#include "profile/model/density.h"
#include "profile/model/settings.h"

struct options {
    enum command command;
    struct string_vector operands, binaries, debug_binaries, rivals;
    struct u64_vector pids;
    const char *output, *format, *event, *debug_folder, *package, *function, *page;
    double least_density; /* negative for none */
    uint64_t threads, gcov_version;
    bool quiet, json, help, help_hidden, version;
    bool expects_kernel, skips_symbolization, keeps_all_heap_fields;
    struct address_base base;
    struct density_settings density;
    struct llvm_settings llvm;
};

/* An error is bad usage. Free the options even then. */
MUST_USE struct error *options_parse(struct options *options, int count, char **arguments);
void options_free(struct options *options);
