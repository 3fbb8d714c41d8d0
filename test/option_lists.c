/* option_lists FILE: prints the manual or a completion script from share/, with its list of options written anew. */
#include <stdio.h>

#include "base/text.h"
#include "cli/formats.h"

#define each_option(spec) \
    for (const struct option_spec *spec = option_specs; spec < option_specs + option_count; spec++) \
        if (option_is_listed(spec))

static void put_replacing(const char *text, char special, const char *replacement)
{
    for (; *text; text++)
        printf("%s", *text == special ? replacement : (char[]){*text, '\0'});
}

static void put_formats(void)
{
    for (size_t i = 0; i < format_count; i++)
        printf("%s%s", i > 0 ? " " : "", formats[i].name);
}

static bool goes_with(const struct option_spec *spec, unsigned command)
{
    return spec < option_specs + common_option_count ? !spec->commands || spec->commands & 1U << command
                                                     : command == COMMAND_CONVERT;
}

static bool takes(const struct option_spec *spec, const char *value)
{
    return spec->value && strcmp(spec->value, value) == 0;
}

static void list_for_manual(void)
{
    puts(".SH FORMATS");
    for (size_t i = 0; i < format_count; i++) {
        printf(".TP\n.BR %s \" (BINARY.%s)\"\n", formats[i].name, formats[i].extension);
        put_replacing(formats[i].help, '-', "\\-");
        puts("");
    }
    bool is_common = true;
    puts(".SH OPTIONS");
    each_option (spec) {
        if (is_common && spec >= option_specs + common_option_count) {
            puts(".SS llvm-profgen's options\nDefaults are in brackets. Turn a switch off with =0.");
            is_common = false;
        }
        printf(spec->letter ? ".TP\n\\fB\\-%c\\fR, \\fB\\-\\-" : ".TP\n\\fB\\-\\-", spec->letter);
        put_replacing(spec->name, '-', "\\-");
        printf(spec->value ? "\\fR=\\fI%s\\fR\n" : "\\fR\n", spec->value);
        put_replacing(spec->help, '-', "\\-");
        puts("");
    }
}

static void list_for_bash(void)
{
    printf("    local formats='");
    put_formats();
    puts("'");
    for (unsigned command = 0; command < COMMAND_COUNT; command++) {
        printf("    [ \"$command\" != '%s' ] || options='\n", command_names[command]);
        each_option (spec)
            if (goes_with(spec, command))
                printf("        --%s%s\n", spec->name, spec->value ? "=" : "");
        puts("    '");
    }
}

static void list_for_zsh(void)
{
    for (unsigned command = 0; command < COMMAND_COUNT; command++) {
        printf("[[ $command != '%s' ]] || specs=(\n", command_names[command]);
        each_option (spec) {
            if (!goes_with(spec, command))
                continue;
            if (spec->letter)
                printf("  {-%c%s,--%s%s}'[", spec->letter, spec->value ? "+" : "", spec->name, spec->value ? "=" : "");
            else
                printf("  '%s--%s%s[", spec->type == OPTION_TEXTS ? "*" : "", spec->name, spec->value ? "=" : "");
            put_replacing(spec->help, '\'', "'\\''");
            printf(spec->value ? "]:%s:" : "]", spec->value);
            if (takes(spec, "FORMAT"))
                putchar('('), put_formats(), putchar(')');
            printf("%s'\n", takes(spec, "FILE") ? "_files" : takes(spec, "DIR") ? "_files -/" : "");
        }
        puts(")");
    }
}

static void list_for_fish(void)
{
    each_option (spec) {
        printf("complete -c pgen -n '__pgen_runs");
        for (unsigned command = 0; command < COMMAND_COUNT; command++)
            if (goes_with(spec, command))
                printf(" %s", *command_names[command] ? command_names[command] : "convert");
        printf("' -l %s%s", spec->name, takes(spec, "FILE") || takes(spec, "DIR") ? " -r" : spec->value ? " -x" : "");
        if (spec->letter)
            printf(" -s %c", spec->letter);
        if (takes(spec, "FORMAT"))
            printf(" -a '"), put_formats(), putchar('\'');
        printf(" -d '");
        put_replacing(spec->help, '\'', "\\'");
        puts("'");
    }
}

int main(int count, char **arguments)
{
    FILE *file = count == 2 ? fopen(arguments[1], "r") : NULL;
    if (!file)
        return 2;
    void (*list)(void) = text_ends_with(arguments[1], ".1")      ? list_for_manual
                         : text_ends_with(arguments[1], ".bash") ? list_for_bash
                         : text_ends_with(arguments[1], ".fish") ? list_for_fish
                                                                 : list_for_zsh;
    bool is_in_list = false;
    for (char line[BUFSIZ]; fgets(line, sizeof line, file);) {
        is_in_list &= !strstr(line, "End of what");
        if (!is_in_list)
            fputs(line, stdout);
        if (strstr(line, "Start of what")) {
            list();
            is_in_list = true;
        }
    }
    return fclose(file) != 0;
}
