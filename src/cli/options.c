#include "cli/options.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>

#include "base/arena.h"
#include "base/parallel.h"
#include "base/sort.h"
#include "cli/formats.h"

enum option_type { OPTION_SWITCH, OPTION_TEXT, OPTION_TEXTS, OPTION_NUMBER, OPTION_NUMBERS };

struct option_spec {
    const char *name;
    char letter;
    enum option_type type;
    size_t field;
    const char *value, *help;
};

#define FIELD(name) offsetof(struct options, name)

static const struct option_spec specs[] = {
    {"output", 'o', OPTION_TEXT, FIELD(output), "FILE",
     "where to write: - is standard output; a folder for several binaries"},
    {"format", 0, OPTION_TEXT, FIELD(format), "FORMAT", "one of the formats below"},
    {"event", 0, OPTION_TEXT, FIELD(event), "NAME", "use this event's samples (default: the best one recorded)"},
    {"pid", 0, OPTION_NUMBERS, FIELD(pids), "PID,...", "use only the samples of these processes"},
    {"debug-binary", 0, OPTION_TEXTS, FIELD(debug_binaries), "FILE", "the file with a stripped binary's debug info"},
    {"debug-dir", 0, OPTION_TEXT, FIELD(debug_folder), "DIR", "look for debug files here, not in /usr/lib/debug"},
    {"jobs", 'j', OPTION_NUMBER, FIELD(threads), "N", "use N threads (default: one for each CPU)"},
    {"quiet", 'q', OPTION_SWITCH, FIELD(quiet), NULL, "print only errors"},
    {"json", 0, OPTION_SWITCH, FIELD(json), NULL, "with show: print JSON"},
    {"help", 'h', OPTION_SWITCH, FIELD(help), NULL, "print this help"},
    {"version", 0, OPTION_SWITCH, FIELD(version), NULL, "print the version"},
};

enum { FIRST_LONG_CODE = 256 };

static bool read_number(const char **text, uint64_t *number)
{
    char *end;
    errno = 0;
    *number = strtoull(*text, &end, 10);
    bool is_number = isdigit((unsigned char)**text) && errno == 0;
    *text = end;
    return is_number;
}

static bool read_numbers(const char *text, struct u64_vector *numbers)
{
    for (uint64_t number; read_number(&text, &number); text++) {
        vector_push(numbers, number);
        if (*text != ',')
            return !*text;
    }
    return false;
}

static struct error *set_option(struct options *options, const struct option_spec *spec, const char *value)
{
    void *field = (char *)options + spec->field;
    const char *rest = value;
    bool is_valid = true;
    switch (spec->type) {
    case OPTION_SWITCH: *(bool *)field = true; break;
    case OPTION_TEXT:
        *(const char **)field = value;
        is_valid = *value;
        break;
    case OPTION_TEXTS: vector_push((struct string_vector *)field, value); break;
    case OPTION_NUMBER: is_valid = read_number(&rest, field) && !*rest; break;
    case OPTION_NUMBERS: is_valid = read_numbers(value, field); break;
    }
    return is_valid ? NULL : error_new(NULL, "--%s takes %s, not '%s'", spec->name, spec->value, value);
}

static const struct option_spec *spec_of_code(int code)
{
    for (size_t i = 0; i < COUNT_OF(specs); i++)
        if (code == FIRST_LONG_CODE + (int)i || code == specs[i].letter)
            return &specs[i];
    return NULL;
}

static struct error *read_arguments(struct options *options, int count, char **arguments)
{
    enum { OPERAND = 1 };
    struct option long_options[COUNT_OF(specs) + 1] = {0};
    AUTO_VECTOR struct buffer letters = {0};
    buffer_text(&letters, "-:"); /* operands come in order, and the messages are ours */
    for (size_t i = 0; i < COUNT_OF(specs); i++) {
        long_options[i] = (struct option){specs[i].name, specs[i].value ? required_argument : no_argument, NULL,
                                          FIRST_LONG_CODE + (int)i};
        if (specs[i].letter)
            buffer_printf(&letters, "%c%s", specs[i].letter, specs[i].value ? ":" : "");
    }
    optind = 0;
    for (int code; (code = getopt_long_only(count, arguments, buffer_string(&letters), long_options, NULL)) != -1;) {
        const struct option_spec *spec = spec_of_code(code);
        if (code == OPERAND)
            vector_push(&options->operands, optarg);
        else if (spec)
            TRY(set_option(options, spec, optarg));
        else
            return error_new(NULL, code == ':' ? "%s needs a value" : "unknown option %s", arguments[optind - 1]);
    }
    for (int i = optind; i < count; i++)
        vector_push(&options->operands, arguments[i]);
    return NULL;
}

static struct error *check(const struct options *options)
{
    if (options->threads < 1 || options->threads > MAX_THREADS)
        return error_new(NULL, "-j takes a number from 1 to %d", MAX_THREADS);
    if (options->format && !format_find(options->format))
        return format_unknown(options->format);
    if (options->command == COMMAND_SHOW && options->operands.count != 1)
        return error_new(NULL, "show takes one recording");
    if (options->command == COMMAND_SHOW && (options->output || options->format || options->event))
        return error_new(NULL, "show takes no -o, --format or --event");
    if (options->command == COMMAND_CONVERT && options->json)
        return error_new(NULL, "--json goes with `pgen show`");
    if (options->operands.count == 0)
        return error_new(NULL, "give a recording and a binary, as in: pgen perf.data ./app");
    return NULL;
}

struct error *options_parse(struct options *options, int count, char **arguments)
{
    *options = (struct options){.threads = parallel_cpu_count()};
    TRY(read_arguments(options, count, arguments));
    if (options->operands.count > 0 && strcmp(options->operands.items[0], "show") == 0) {
        options->command = COMMAND_SHOW;
        arena_list_remove(&options->operands, 0);
    }
    sort_by_u64(options->pids.items, options->pids.count, sizeof(uint64_t), 0);
    return options->help || options->version ? NULL : check(options);
}

void options_print_help(FILE *out)
{
    fputs("Usage: pgen [OPTIONS] RECORDING... BINARY...   write a profile for each binary\n"
          "       pgen show [--json] RECORDING            list what a recording holds\n"
          "\n"
          "Turns what `perf record` saw into a profile that makes the program faster:\n"
          "\n"
          "  clang -O2 -g -fdebug-info-for-profiling app.c -o app\n"
          "  perf record -b ./app      # leave out -b if the CPU has no branch records\n"
          "  pgen perf.data ./app\n"
          "  clang -O2 -g -fdebug-info-for-profiling -fprofile-sample-use=app.prof app.c -o app\n"
          "\n"
          "Operands may come in any order; - is a recording on standard input.\n"
          "\nOptions:\n",
          out);
    for (const struct option_spec *spec = specs; spec < specs + COUNT_OF(specs); spec++) {
        char letter[] = {'-', spec->letter, ',', '\0'};
        AUTO_FREE char *usage = memory_printf("%3s --%s%s%s", spec->letter ? letter : "", spec->name,
                                              spec->value ? "=" : "", spec->value ?: "");
        fprintf(out, "  %-24s %s\n", usage, spec->help);
    }
    fputs("\nFormats:\n", out);
    format_print_help(out);
    fputs("\nExit status: 0 done, 1 bad input or I/O, 2 bad usage.\n", out);
}

void options_free(struct options *options)
{
    vector_free(&options->operands);
    vector_free(&options->debug_binaries);
    vector_free(&options->pids);
}
