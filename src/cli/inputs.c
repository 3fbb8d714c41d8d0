#include "cli/inputs.h"

#include <unistd.h>

#include "base/nearest_word.h"
#include "cli/memory_file.h"
#include "profile/count/fleet_file.h"

struct error *inputs_unrecognized(const struct input_file *file)
{
    static const struct {
        const char *magic, *tool;
    } packed[] = {{"\x1f\x8b", "gzip"},
                  {"\x28\xb5\x2f\xfd", "zstd"},
                  {"\xfd"
                   "7zXZ",
                   "xz"},
                  {"BZh", "bzip2"}};
    if (file->bytes.size == 0)
        return error_hint(
            error_new(file->path, "is empty"),
            "if perf wrote it, record again, and look at what perf prints; most virtual machines refuse -b");
    for (size_t i = 0; i < COUNT_OF(packed); i++)
        if (input_file_starts_with(file, packed[i].magic))
            return error_hint(error_new(file->path, "is compressed with %s", packed[i].tool),
                              "unpack it, or pipe it in: %s -dc %s | pgen - BINARY", packed[i].tool,
                              text_shell_word(file->path).text);
    if (input_file_starts_with(file, "\xff\xfe") || input_file_starts_with(file, "\xfe\xff"))
        return error_hint(error_new(file->path, "is UTF-16 text"),
                          "convert it: iconv -f UTF-16 -t UTF-8 %s | pgen - BINARY", text_shell_word(file->path).text);
    if (input_file_starts_with(file, "#!"))
        return error_hint(error_new(file->path, "is a script"),
                          "give the program that it starts; `pgen show RECORDING` lists what ran");
    return error_hint(
        error_new(file->path,
                  "is neither a perf.data recording nor an ELF binary, nor text with branch stacks or counts"),
        "give what `perf record` wrote, and the program that ran");
}

static bool is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_ino == b->st_ino && a->st_dev == b->st_dev;
}

void inputs_remember(struct inputs *inputs, const struct input_file *file)
{
    if (file->path)
        vector_push(&inputs->identities, file->status);
}

bool inputs_include(const struct inputs *inputs, const char *path)
{
    struct stat status;
    if (strcmp(path, "-") == 0 || stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    vector_each (identity, &inputs->identities)
        if (is_same_file(identity, &status))
            return true;
    return false;
}

static struct error *add_program(struct inputs *inputs, struct input_file *file, const struct options *options,
                                 struct workers *workers)
{
    vector_each (known, &inputs->programs)
        if (is_same_file(&(*known)->binary.image.file.status, &file->status))
            return NULL; /* lib*.so* names a library and its symlinks */
    struct program *program = memory_zeroed(1, sizeof *program);
    vector_push(&inputs->programs, program);
    TRY(program_open(program, file, options->debug_folder, workers));
    inputs_remember(inputs, &program->binary.separate.file);
    program->binary.package_path = options->package;
    if (options->expects_kernel && !binary_is_patched(&program->binary))
        return error_hint(error_new(program->binary.path, "is not a kernel"), "give vmlinux, or leave out --kernel");
    return NULL;
}

/* For an operand that names no file. */
static struct error *guess_meaning(struct error *error, const char *word)
{
    static const char *const others[] = {"--help", "--version"};
    struct nearest_word nearest = {.given = word};
    for (enum command command = COMMAND_SHOW; command < COMMAND_COUNT; command++)
        nearest_word_consider(&nearest, command_names[command]);
    for (size_t i = 0; i < COUNT_OF(others); i++)
        nearest_word_consider(&nearest, others[i]);
    if (nearest.word)
        return error_hint(error, "did you mean `pgen %s`? A command comes before the files", nearest.word);
    return strpbrk(word, "/.")
               ? error
               : error_hint(error, "a program needs its path: \"$(command -v %s)\"", text_shell_word(word).text);
}

static struct error *add_operand(struct inputs *inputs, const char *path, const struct options *options,
                                 struct workers *workers)
{
    CLEANUP(input_file_close) struct input_file file;
    struct error *error = input_file_open(&file, path);
    if (error)
        return access(path, F_OK) == 0 ? error : guess_meaning(error, path);
    inputs_remember(inputs, &file);
    if (image_recognizes(&file))
        return add_program(inputs, &file, options, workers);
    bool is_memory_file = memory_file_recognizes(&file);
    if (!is_memory_file && !recording_recognizes(&file) && !fleet_file_recognizes(&file) &&
        !counts_file_recognizes(&file))
        return inputs_unrecognized(&file);
    struct input_files *files = is_memory_file ? &inputs->memory_files : &inputs->recordings;
    workers->bytes_total += is_memory_file ? 0 : 2 * file.bytes.size; /* a recording is read twice */
    if (S_ISREG(file.status.st_mode) && strcmp(path, "-") != 0) {
        vector_push(files, input_file_from_memory(path, (struct bytes){0}));
    } else {
        vector_push(files, file);
        file = (struct input_file){0};
    }
    return NULL;
}

static struct error *add_debug_binary(struct inputs *inputs, const char *path)
{
    CLEANUP(input_file_close) struct input_file file;
    TRY(input_file_open(&file, path));
    inputs_remember(inputs, &file);
    CLEANUP(image_close) struct image image;
    TRY(image_open(&image, &file));
    vector_each (program, &inputs->programs)
        if (inputs->programs.count == 1 || build_id_matches(&(*program)->binary.image.build_id, &image.build_id))
            return binary_set_debug_file(&(*program)->binary, &image);
    return error_hint(error_new(path, "has the build id of none of the binaries"), "give it with its own binary alone");
}

struct error *inputs_open(struct inputs *inputs, const struct options *options, struct workers *workers)
{
    *inputs = (struct inputs){0};
    vector_each (path, &options->operands)
        TRY(add_operand(inputs, *path, options, workers));
    vector_each (path, &options->debug_binaries)
        TRY(add_debug_binary(inputs, *path));
    return NULL;
}

struct error *inputs_take(struct input_file *file, struct input_file *kept)
{
    if (!kept->is_mapped)
        return input_file_open(file, kept->path);
    *file = *kept;
    *kept = input_file_from_memory(file->path, (struct bytes){0});
    return NULL;
}

void inputs_free(struct inputs *inputs)
{
    vector_each (file, &inputs->recordings)
        input_file_close(file);
    vector_each (file, &inputs->memory_files)
        input_file_close(file);
    vector_free(&inputs->memory_files);
    vector_each (program, &inputs->programs) {
        program_close(*program);
        free(*program);
    }
    vector_free(&inputs->recordings);
    vector_free(&inputs->programs);
    vector_free(&inputs->identities);
}
