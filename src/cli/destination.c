#include "cli/destination.h"

#include <errno.h>
#include <unistd.h>

#include "perfdata/container.h"

static bool names_folder(const struct options *options, const struct inputs *inputs)
{
    struct stat status;
    return options->output && strcmp(options->output, "-") != 0 &&
           (inputs->programs.count > 1 || text_ends_with(options->output, "/") ||
            (stat(options->output, &status) == 0 && S_ISDIR(status.st_mode)));
}

struct error *destination_check(const char *path, const char *option, const struct inputs *inputs)
{
    if (inputs_include(inputs, path))
        return error_hint(error_new(path, "is an input, and will not be overwritten"), "choose another name with %s",
                          option);
    CLEANUP(input_file_close) struct input_file old;
    if (input_file_try(&old, path) && (container_recognizes(&old) || image_recognizes(&old)))
        return error_hint(
            error_new(path, "is a %s, and will not be overwritten", image_recognizes(&old) ? "binary" : "recording"),
            "%s takes the name of the file to write", option);
    return NULL;
}

struct error *destination_choose(char **path, const struct options *options, const struct inputs *inputs,
                                 const struct binary *binary, const struct format *format)
{
    const char *output = options->output, *name = binary ? binary->name : "merged";
    if (!output)
        *path = memory_printf("%s.%s", name, format->extension);
    else if (names_folder(options, inputs))
        *path = memory_printf("%s%s%s.%s", output, text_ends_with(output, "/") ? "" : "/", name, format->extension);
    else
        *path = memory_printf("%s", output);

    TRY(destination_check(*path, "-o", inputs));
    if (strcmp(*path, "-") == 0 && inputs->programs.count > 1)
        return error_usage(error_new(NULL, "with several binaries, -o names a folder"));
    if (strcmp(*path, "-") == 0 && !(format->traits & FORMAT_IS_TEXT) && isatty(STDOUT_FILENO))
        return error_usage(
            error_new(NULL, "will not write %s to a terminal; redirect it, or add --format=text", format->name));
    vector_each (other, &inputs->programs)
        if (&(*other)->binary != binary && strcmp((*other)->binary.name, name) == 0)
            return error_hint(
                error_new(binary->path, "and %s would both be written to %s", (*other)->binary.path, *path),
                "convert them one at a time, each with its own -o");
    return NULL;
}

struct error *destination_prepare(const struct options *options, const struct inputs *inputs)
{
    if (names_folder(options, inputs) && mkdir(options->output, 0777) != 0 && errno != EEXIST)
        return error_hint(error_from_errno(options->output, "make this folder"), "choose another place with -o");
    return NULL;
}
