#include "cli/help.h"

#include "cli/formats.h"
#include "cli/option_table.h"

enum { USAGE_WIDTH = 24 };

static void print_options(FILE *out, size_t first, size_t end)
{
    for (const struct option_spec *spec = option_specs + first; spec < option_specs + end; spec++) {
        if (!option_is_listed(spec))
            continue;
        char letter[] = {'-', spec->letter, ',', '\0'};
        AUTO_FREE char *usage = memory_printf("%3s --%s%s%s", spec->letter ? letter : "", spec->name,
                                              spec->value ? "=" : "", spec->value ?: "");
        if (strlen(usage) > USAGE_WIDTH)
            fprintf(out, "  %s\n", usage);
        fprintf(out, "  %-*s %s\n", USAGE_WIDTH, strlen(usage) > USAGE_WIDTH ? "" : usage, spec->help);
    }
}

void help_print(FILE *out, bool with_all_options)
{
    fputs(
        "Usage: pgen [OPTIONS] RECORDING... BINARY...       write a profile for each binary\n"
        "       pgen report [OPTIONS] RECORDING... BINARY   see the hot code, and whether the recording is enough\n"
        "       pgen show [--json] FILE [BINARY]            list a recording or a MemProf profile\n"
        "\n"
        "Turns what `perf record` saw into a profile that makes the program faster:\n"
        "\n"
        "  clang -O2 -g -fdebug-info-for-profiling app.c -o app\n"
        "  perf record -b ./app      # leave out -b if the CPU has no branch records\n"
        "  pgen perf.data ./app\n"
        "  clang -O2 -g -fdebug-info-for-profiling -flto=thin -fuse-ld=lld -fprofile-sample-use=app.prof app.c -o app\n"
        "\n"
        "Operands may come in any order; - is a recording on standard input.\n"
        "\nOptions:\n",
        out);
    print_options(out, 0, common_option_count);
    if (with_all_options) {
        fputs("\nllvm-profgen's options (defaults in brackets; turn a switch off with =0):\n", out);
        print_options(out, common_option_count, option_count);
    }
    fputs("\nFormats:\n", out);
    for (size_t i = 0; i < format_count; i++)
        fprintf(out, "  %-12s BINARY.%-12s %s\n", formats[i].name, formats[i].extension, formats[i].help);
    fputs("\nExit status: 0 done, 1 bad input or I/O, 2 bad usage.\n", out);
}
