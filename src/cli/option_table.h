/* Every option, defined once. `./dev format` copies them into the manual and the completions. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum command { COMMAND_CONVERT, COMMAND_SHOW, COMMAND_REPORT, COMMAND_COUNT };
enum { FOR_CONVERT = 1 << COMMAND_CONVERT, FOR_SHOW = 1 << COMMAND_SHOW, FOR_REPORT = 1 << COMMAND_REPORT };

/* The first is empty. */
extern const char *const command_names[COMMAND_COUNT];

enum option_type {
    OPTION_SWITCH,  /* bool; may be followed by =0, =1, =false or =true */
    OPTION_CHOICE,  /* the same, into an enum choice_of_three */
    OPTION_TEXT,    /* const char * */
    OPTION_TEXTS,   /* struct string_vector */
    OPTION_NUMBER,  /* uint64_t */
    OPTION_LIMIT,   /* the same, where -1 is no limit */
    OPTION_NUMBERS, /* struct u64_vector */
    OPTION_REAL,    /* double */
    OPTION_ALIAS,   /* another name for the option before it */
    OPTION_REFUSED, /* one of llvm-profgen's that has no meaning here; the help says why */
};

struct option_spec {
    const char *name;
    enum option_type type;
    size_t field; /* an offset into struct options */
    const char *value, *help;
    char letter;
    unsigned char commands; /* those that take it; 0 for all */
};

/* The first are the common ones, which --help lists. */
extern const struct option_spec option_specs[];
extern const size_t option_count, common_option_count;

static inline bool option_is_listed(const struct option_spec *spec)
{
    return spec->type != OPTION_ALIAS && spec->type != OPTION_REFUSED;
}
