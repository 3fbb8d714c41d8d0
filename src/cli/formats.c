#include "cli/formats.h"

#include "cli/make_llvm.h"

static const struct format formats[] = {
    {"extbinary", "prof", "for clang and rustc (default)", false, make_llvm_extbinary},
    {"text", "prof", "the same, readable", true, make_llvm_text},
};

const struct format *format_find(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (!name || strcmp(formats[i].name, name) == 0)
            return &formats[i];
    return NULL;
}

struct error *format_unknown(const char *name)
{
    AUTO_VECTOR struct buffer names = {0};
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        buffer_printf(&names, "%s%s", i ? ", " : "", formats[i].name);
    return error_new(NULL, "unknown format '%s'; there are: %s", name, buffer_string(&names));
}

void format_print_help(FILE *out)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        fprintf(out, "  %-12s BINARY.%-12s %s\n", formats[i].name, formats[i].extension, formats[i].help);
}
