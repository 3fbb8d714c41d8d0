#include "support/check.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/input_file.h"
#include "base/output_file.h"

static VECTOR(struct CMUnitTest) tests;
static struct buffer last_out, last_err;
static char *folder;

void write_file(const char *path, const struct buffer *contents)
{
    assert_null(output_files_write(&(struct output_file){path, *contents}, 1));
}

static const char *read_file(struct buffer *contents, const char *name)
{
    AUTO_FREE char *path = memory_printf("%s/%s", folder, name);
    CLEANUP(input_file_close) struct input_file file;
    assert_true(input_file_try(&file, path));
    contents->count = 0;
    buffer_bytes(contents, file.bytes.data, file.bytes.size);
    return buffer_string(contents);
}

struct outcome run(const char *format, ...)
{
    AUTO_VECTOR struct buffer command = {0};
    buffer_text(&command, "PATH=\"${PGEN%/*}:$PATH\" HOME=$PWD; exec >../out 2>../err </dev/null; ");
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&command, format, arguments);
    va_end(arguments);
    int status = system(buffer_string(&command));
    struct outcome outcome = {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read_file(&last_out, "out"),
                              read_file(&last_err, "err")};
    assert_lacks(outcome.err, "Sanitizer");
    return outcome;
}

struct outcome convert(const char *arguments)
{
    struct outcome outcome = run("pgen --format=text -o - %s", arguments);
    if (outcome.status != 0)
        fail_msg("pgen %s failed with %d: %s", arguments, outcome.status, outcome.err);
    return outcome;
}

struct outcome convert_stored(struct storage storage)
{
    run("rm -rf a.data");
    write_recording("a.data", storage);
    return convert("a.data toy");
}

void assert_contains(const char *text, const char *part)
{
    if (!strstr(text, part))
        fail_msg("expected \"%s\" in:\n%s", part, text);
}

void assert_lacks(const char *text, const char *part)
{
    if (strstr(text, part))
        fail_msg("did not expect \"%s\" in:\n%s", part, text);
}

void assert_refused(const char *arguments, const char *cause, const char *cure)
{
    struct outcome outcome = run(
        "before=$(ls -A); pgen %s; status=$?; [ \"$before\" = \"$(ls -A)\" ] || echo litter; exit $status", arguments);
    assert_contains(outcome.err, cause);
    assert_contains(outcome.err, cure);
    assert_string_equal(outcome.out, "");
    assert_int_equal(outcome.status, 1);
}

void assert_laps(const char *profile, uint64_t count)
{
    unsigned long n = count;
    AUTO_FREE char *expected =
        memory_printf("main:%lu:0\n 1: 0\n 2: %lu\n 3: %lu leaf:%lu\n 5.1: %lu\n 6: 0\n 4: square:%lu\n  1: %lu\n"
                      "leaf:%lu:%lu\n 1: %lu\n 2: %lu\n",
                      16 * n, n, n, n, n, 3 * n, n, 3 * n, n, n, n);
    assert_string_equal(profile, expected);
}

void assert_leaf_hits(const char *arguments, uint64_t first, uint64_t second)
{
    AUTO_VECTOR struct buffer expected = {0};
    if (first > 0)
        buffer_printf(&expected, "S 1020 %" PRIu64 "\n", first);
    if (second > 0)
        buffer_printf(&expected, "S 1022 %" PRIu64 "\n", second);
    assert_string_equal(run("pgen %s --format=bolt-preagg -o - | sed 1d", arguments).out, buffer_string(&expected));
}

static int set_up(void **state)
{
    (void)state;
    folder = memory_printf("%s/pgen-test.XXXXXX", getenv("TMPDIR") ?: "/tmp");
    if (!mkdtemp(folder) || chdir(folder) != 0 || system("mkdir work") != 0 || chdir("work") != 0)
        return -1;
    toy_write("toy", (struct toy){0});
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    fixture_reset();
    AUTO_FREE char *command = memory_printf("chmod -R u+w '%s'; rm -rf '%s'", folder, folder);
    free(folder);
    return chdir("/") || system(command);
}

void check_register(const char *name, CMUnitTestFunction test)
{
    vector_push(&tests, (struct CMUnitTest){name, test, set_up, tear_down, NULL});
}

int main(void)
{
    cmocka_set_message_output(CM_OUTPUT_TAP);
    return _cmocka_run_group_tests("pgen", tests.items, tests.count, NULL, NULL);
}
