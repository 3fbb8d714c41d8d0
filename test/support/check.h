/* cmocka, and running pgen as a user does. Each test has an empty folder of its own, with the usual toy in it. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "support/fixture.h"

/* Defines a test, which runs in the order of the file. */
#define TEST(name) \
    static void name(void **state); \
    __attribute__((constructor)) static void register_##name(void) \
    { \
        check_register(#name, name); \
    } \
    static void name(__attribute__((unused)) void **state)

void check_register(const char *name, CMUnitTestFunction test);
void write_file(const char *path, const struct buffer *contents);

/* Of the last command. The texts are valid until the next. */
struct outcome {
    int status;
    const char *out, *err;
};

/* Runs a shell command, in which `pgen` is the one under test. */
__attribute__((format(printf, 1, 2))) struct outcome run(const char *format, ...);
/* Runs `pgen ARGUMENTS` for a text profile on standard output, and requires that it succeeds. */
struct outcome convert(const char *arguments);
/* The same for "a.data toy", after writing what was added to a.data. */
struct outcome convert_stored(struct storage storage);

void assert_contains(const char *text, const char *part);
void assert_lacks(const char *text, const char *part);
/* That pgen fails with status 1 and both parts in its message, and writes no file. */
void assert_refused(const char *arguments, const char *cause, const char *cure);
/* That the text is the profile of so many of add_laps()'s laps. */
void assert_laps(const char *profile, uint64_t count);
/* That `pgen ARGUMENTS` counts only so many plain samples at TOY_LEAF and at TOY_LEAF_RETURN. */
void assert_leaf_hits(const char *arguments, uint64_t first, uint64_t second);
