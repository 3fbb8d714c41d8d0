#include "cli/convert.h"

#include "base/output_file.h"
#include "cli/closing.h"
#include "cli/destination.h"
#include "cli/intake.h"
#include "cli/messages.h"
#include "cli/progress.h"
#include "elf/probes.h"
#include "profile/build/compiler.h"

struct result {
    char *path;
    struct product product;
};

struct conversion {
    struct intake intake;
    const struct format *format;   /* NULL if each binary gets what its compiler reads */
    VECTOR(struct result) results; /* for the binaries with samples */
};

/* The format may depend on the samples, so count what any likely one needs. */
static struct tally_wants wants_of(const struct intake *intake)
{
    const struct options *options = intake->options;
    unsigned traits = format_find(options->format ?: "extbinary")->traits;
    vector_each (program, &intake->inputs.programs)
        traits |= !options->format && binary_has_bolt_map(&(*program)->binary) ? FORMAT_HAS_MISPREDICTIONS : 0;
    return (struct tally_wants){.contexts = (traits & FORMAT_HAS_CONTEXTS) && !options->llvm.ignores_call_chains,
                                .mispredictions = traits & FORMAT_HAS_MISPREDICTIONS};
}

static struct error *choose_format(struct conversion *conversion)
{
    const struct intake *intake = &conversion->intake;
    const struct options *options = intake->options;
    const struct inputs *inputs = &intake->inputs;
    const char *memory_file = inputs->memory_files.count > 0 ? inputs->memory_files.items[0].path : NULL;
    if (options->format)
        conversion->format = format_find(options->format);
    else if (memory_file || (options->binaries.count == 0 && choice_has_only_data(&intake->census)))
        conversion->format = format_find("memprof");
    else if (options->binaries.count > 0) /* llvm-profgen's command line */
        conversion->format = format_find("extbinary");
    unsigned traits = conversion->format ? conversion->format->traits : 0;
    if (memory_file && !(traits & FORMAT_IS_MEMPROF))
        return error_usage(
            error_new(memory_file, "is a MemProf profile, which only --format=memprof and memprof-yaml can hold"));
    if (memory_file && inputs->programs.count > 1)
        return error_usage(error_new(memory_file, "is a MemProf profile, which goes with at most one binary"));
    if (intake->counts_file_count > 0 && (traits & (FORMAT_IS_MEMPROF | FORMAT_IS_RAW)))
        return error_usage(
            error_new(NULL, "counts files have no %s",
                      traits & FORMAT_IS_RAW ? "periods to pass on" : "data addresses for a MemProf profile"));
    return NULL;
}

static struct error *find_usual_format(const struct format **format, struct program *program,
                                       const struct counts *counts)
{
    unsigned gcc = 0;
    if (!probes_are_present(&program->binary))
        TRY(compiler_find_gcc(&gcc, program, counts));
    *format = format_find(binary_has_bolt_map(&program->binary) ? "bolt-preagg" : gcc ? "gcc" : "extbinary");
    return NULL;
}

/* `program` is NULL if MemProf profiles are merged without a binary. */
static struct error *make_result(struct conversion *conversion, const struct format *format, struct program *program,
                                 uint32_t target, const struct choice *choice)
{
    struct intake *intake = &conversion->intake;
    vector_push(&conversion->results, (struct result){0});
    struct result *result = vector_last(&conversion->results);
    TRY(destination_choose(&result->path, intake->options, &intake->inputs, program ? &program->binary : NULL, format));
    TRY(format->make(&result->product, &(struct order){intake->options, program, choice, &intake->census, target,
                                                       &intake->inputs.memory_files}));
    if (!(format->traits & FORMAT_IS_MEMPROF))
        intake_note_use(intake, choice->event, USED_FOR_COUNTS);
    if (result->product.uses_accesses)
        intake_note_use(intake, choice->access_event, USED_FOR_DATA);
    return NULL;
}

static struct error *make_profile(struct conversion *conversion, uint32_t target)
{
    struct intake *intake = &conversion->intake;
    struct program *program = intake->inputs.programs.items[target];
    const struct format *format = conversion->format;
    bool is_raw = format && (format->traits & FORMAT_IS_RAW);
    CLEANUP(choice_free) struct choice choice;
    TRY(intake_choose(&choice, intake, target, is_raw));
    if (target + 1 == intake->inputs.programs.count && !is_raw)
        census_release_tables(&intake->census);
    if (!format)
        TRY(find_usual_format(&format, program, &choice.counts));
    choice.counts.has_contexts &= intake->census.wants.contexts && (format->traits & FORMAT_HAS_CONTEXTS);
    return make_result(conversion, format, program, target, &choice);
}

static struct error *make_all(struct conversion *conversion)
{
    struct intake *intake = &conversion->intake;
    CLEANUP(progress_stop) struct progress progress;
    progress_start(&progress, &intake->workers, intake->options->quiet);
    TRY(intake_count(intake, wants_of(intake)));
    TRY(choose_format(conversion));
    if (intake->inputs.programs.count == 0)
        return make_result(conversion, conversion->format, NULL, 0, &(struct choice){0});
    /* Among lib*.so some may have been idle. Only if all were is that an error. */
    size_t count = intake->inputs.programs.count, idle = 0;
    for (uint32_t target = 0; target < count; target++)
        idle += !census_has_samples(&intake->census, target);
    for (uint32_t target = 0; target < count; target++)
        if (idle == count || census_has_samples(&intake->census, target))
            TRY(make_profile(conversion, target));
    return NULL;
}

static struct error *write_all(const struct conversion *conversion)
{
    TRY(destination_prepare(conversion->intake.options, &conversion->intake.inputs));
    AUTO_VECTOR VECTOR(struct output_file) files = {0};
    vector_each (result, &conversion->results)
        vector_push(&files, (struct output_file){result->path, result->product.contents});
    vector_each (result, &conversion->results)
        if (result->product.report.count > 0)
            vector_push(&files, (struct output_file){"-", result->product.report});
    return output_files_write(files.items, files.count);
}

static void print_closing_lines(struct conversion *conversion)
{
    AUTO_VECTOR struct buffer lines = {0};
    intake_describe(&lines, &conversion->intake);
    vector_each (result, &conversion->results) {
        buffer_bytes(&lines, result->product.notes.items, result->product.notes.count);
        if (strcmp(result->path, "-") != 0)
            message_add(&lines, "wrote %s; use it with: %s%s", result->path, buffer_string(&result->product.consumer),
                        text_shell_word(result->path).text);
    }
    message_print(&lines);
}

static void free_conversion(struct conversion *conversion)
{
    vector_each (result, &conversion->results) {
        free(result->path);
        product_free(&result->product);
    }
    vector_free(&conversion->results);
    intake_free(&conversion->intake);
}

struct error *convert_run(const struct options *options)
{
    CLEANUP(free_conversion) struct conversion conversion = {0};
    TRY(intake_open(&conversion.intake, options));
    TRY(make_all(&conversion));
    TRY(write_all(&conversion));
    if (!options->quiet)
        print_closing_lines(&conversion);
    return NULL;
}
