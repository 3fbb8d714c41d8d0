#include "cli/options.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>

#include "base/arena.h"
#include "base/nearest_word.h"
#include "base/parallel.h"
#include "base/sort.h"
#include "cli/formats.h"
#include "profile/format/gcov.h"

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

static bool read_switch(const char *text, bool *is_on)
{
    *is_on = !text || strcmp(text, "1") == 0 || strcasecmp(text, "true") == 0;
    return *is_on || strcmp(text, "0") == 0 || strcasecmp(text, "false") == 0;
}

static bool read_value(void *field, enum option_type type, const char *text)
{
    char *end;
    bool is_on;
    switch (type) {
    case OPTION_SWITCH: return read_switch(text, field);
    case OPTION_CHOICE:
        if (!read_switch(text, &is_on))
            return false;
        *(enum choice_of_three *)field = is_on ? TURNED_ON : TURNED_OFF;
        return true;
    case OPTION_TEXT: *(const char **)field = text; return *text;
    case OPTION_TEXTS: vector_push((struct string_vector *)field, text); return *text;
    case OPTION_LIMIT:
        *(uint64_t *)field = UNSET;
        if (*text == '-') /* any negative number is no limit */
            return strtoll(text, &end, 10) < 0 && !*end;
        return read_number(&text, field) && !*text;
    case OPTION_NUMBER: return read_number(&text, field) && !*text;
    case OPTION_NUMBERS: return read_numbers(text, field);
    case OPTION_REAL: *(double *)field = strtod(text, &end); return end > text && !*end && *(double *)field >= 0;
    default: return false;
    }
}

static struct error *set_option(struct options *options, const struct option_spec *spec, const char *value)
{
    bool is_on;
    if (spec->type == OPTION_REFUSED && read_switch(value, &is_on) && !is_on)
        return NULL;
    if (spec->field == offsetof(struct options, debug_binaries) && !*value) /* from a script's unset variable */
        return NULL;
    if (spec->type == OPTION_REFUSED)
        return error_new(NULL, "--%s is not supported: it %s", spec->name, spec->help);
    if (!read_value((char *)options + spec->field, spec->type, value))
        return error_new(NULL, "--%s takes %s, not '%s'", spec->name, spec->value ?: "0 or 1", value);
    return NULL;
}

static const struct option_spec *spec_at(size_t index)
{
    while (option_specs[index].type == OPTION_ALIAS)
        index--;
    return &option_specs[index];
}

static const struct option_spec *spec_of_code(int code)
{
    for (size_t i = 0; i < option_count; i++)
        if (code == FIRST_LONG_CODE + (int)i || code == option_specs[i].letter)
            return spec_at(i);
    return NULL;
}

static struct error *unknown_option(const char *argument)
{
    const char *given = argument + strspn(argument, "-");
    AUTO_FREE char *name = memory_printf("%.*s", (int)strcspn(given, "="), given);
    struct nearest_word nearest = {.given = name};
    for (size_t i = 0; i < option_count; i++)
        if (option_is_listed(&option_specs[i]))
            nearest_word_consider(&nearest, option_specs[i].name);
    struct error *error = error_new(NULL, "unknown option %s", argument);
    return nearest.word ? error_hint(error, "did you mean --%s?", nearest.word) : error;
}

/* Sets, for each command, an option that was given and that it does not take. */
static struct error *read_arguments(struct options *options, const char **strays, int count, char **arguments)
{
    enum { OPERAND = 1 };
    AUTO_FREE struct option *long_options = memory_zeroed(option_count + 1, sizeof *long_options);
    AUTO_VECTOR struct buffer letters = {0};
    buffer_text(&letters, "-:"); /* operands come in order, and the messages are ours */
    for (size_t i = 0; i < option_count; i++) {
        const struct option_spec *spec = &option_specs[i];
        long_options[i] = (struct option){spec->name, spec_at(i)->value ? required_argument : optional_argument, NULL,
                                          FIRST_LONG_CODE + (int)i};
        if (spec->letter)
            buffer_printf(&letters, "%c%s", spec->letter, spec->value ? ":" : "");
    }
    optind = 0;
    for (int code; (code = getopt_long_only(count, arguments, buffer_string(&letters), long_options, NULL)) != -1;) {
        const struct option_spec *spec = spec_of_code(code);
        for (unsigned command = 0; spec && spec->commands && command < COMMAND_COUNT; command++)
            strays[command] = spec->commands & 1U << command ? strays[command] : spec->name;
        if (code == OPERAND)
            vector_push(&options->operands, optarg);
        else if (spec)
            TRY(set_option(options, spec, optarg));
        else
            return code == ':' ? error_new(NULL, "%s needs a value", arguments[optind - 1])
                               : unknown_option(arguments[optind - 1]);
    }
    for (int i = optind; i < count; i++)
        vector_push(&options->operands, arguments[i]);
    return NULL;
}

static struct error *check(const struct options *options, const char *stray)
{
    if (options->threads < 1 || options->threads > MAX_THREADS)
        return error_new(NULL, "-j takes a number from 1 to %d", MAX_THREADS);
    if (options->format && !format_find(options->format))
        return format_unknown(options->format);
    if (options->command == COMMAND_SHOW && (options->operands.count < 1 || options->operands.count > 2))
        return error_new(NULL, "show takes one recording, or one MemProf profile and perhaps its binary");
    if (stray && options->command == COMMAND_CONVERT)
        return error_new(NULL, "--%s goes with `pgen report`%s", stray,
                         strcmp(stray, "json") == 0 ? " or `pgen show`" : "");
    if (stray)
        return error_new(NULL, "%s takes no --%s", command_names[options->command], stray);
    if (options->page && (options->json || options->output) && strcmp(options->page, options->output ?: "-") == 0)
        return error_new(NULL, "--html needs a file of its own");
    const struct llvm_settings *llvm = &options->llvm;
    if (MAX(llvm->hot_cutoff, llvm->cold_cutoff) > 999999 || options->density.cutoff > 1000000)
        return error_new(NULL, "a cutoff is in millionths: at most 999999 for the summary, and 1000000 for density");
    if (llvm->cold_context_depth == 0)
        return error_new(NULL, "--csprof-max-cold-context-depth takes 1 or more");
    if (options->gcov_version > NEWEST_GCOV_VERSION)
        return error_new(NULL, "--gcov-version takes 1 (GCC up to 11), 2 (12 to 15) or 3 (from 16)");
    if (options->gcov_version && options->format && strcmp(options->format, "gcc") != 0)
        return error_new(NULL, "--gcov-version goes with --format=gcc");
    if (options->operands.count == 0)
        return error_new(NULL, "give a recording and a binary, as in: pgen perf.data ./app");
    return NULL;
}

struct error *options_parse(struct options *options, int count, char **arguments)
{
    *options = (struct options){.threads = parallel_cpu_count(),
                                .least_density = -1,
                                .base.is_offset = true,
                                .density = {990000, -1, false},
                                .llvm = default_llvm_settings};
    const char *strays[COMMAND_COUNT] = {0};
    TRY(read_arguments(options, strays, count, arguments));
    for (enum command command = COMMAND_SHOW; command < COMMAND_COUNT && options->operands.count > 0; command++)
        options->command = strcmp(options->operands.items[0], command_names[command]) == 0 ? command : options->command;
    if (options->command != COMMAND_CONVERT)
        arena_list_remove(&options->operands, 0);
    sort_by_u64(options->pids.items, options->pids.count, sizeof(uint64_t), 0);
    vector_append(&options->operands, options->binaries.items, options->binaries.count);
    options->help |= options->help_hidden;
    TRY(options->help || options->version ? NULL : check(options, strays[options->command]));
    if (options->skips_symbolization)
        options->format = "counts";
    else if (options->gcov_version)
        options->format = "gcc";
    return NULL;
}

void options_free(struct options *options)
{
    vector_free(&options->operands);
    vector_free(&options->debug_binaries);
    vector_free(&options->binaries);
    vector_free(&options->rivals);
    vector_free(&options->pids);
}
