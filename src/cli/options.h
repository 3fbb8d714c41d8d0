/* The command line. One table drives both parsing and --help. */
#pragma once

#include <stdio.h>

#include "base/error.h"

enum command { COMMAND_CONVERT, COMMAND_SHOW };

struct options {
    enum command command;
    struct string_vector operands, debug_binaries;
    struct u64_vector pids;
    const char *output, *format, *event, *debug_folder;
    uint64_t threads;
    bool quiet, json, help, version;
};

/* An error is bad usage. Free the options even then. */
MUST_USE struct error *options_parse(struct options *options, int count, char **arguments);
void options_print_help(FILE *out);
void options_free(struct options *options);
