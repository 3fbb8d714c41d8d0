#include "cli/convert.h"

#include "base/output_file.h"
#include "cli/closing.h"
#include "cli/destination.h"
#include "cli/messages.h"
#include "cli/progress.h"
#include "profile/build/fit.h"
#include "profile/count/choice.h"
#include "profile/count/fleet_file.h"

struct result {
    char *path;
    struct product product;
};

struct conversion {
    const struct options *options;
    const struct format *format;
    struct workers workers;
    struct inputs inputs;
    struct census census;
    struct counts from_files; /* counts files, which belong to no event */
    size_t counts_file_count;
    uint8_t *event_uses;
    VECTOR(struct result) results; /* for the binaries with samples */
};

static struct error *add_counts_file(struct conversion *conversion, const struct input_file *file)
{
    const struct options *options = conversion->options;
    const struct inputs *inputs = &conversion->inputs;
    if (inputs->programs.count != 1)
        return error_usage(error_new(file->path, "is a counts file, which goes with exactly one binary"));
    if (options->pids.count > 0 || (format_find(options->format)->traits & FORMAT_HAS_WEIGHTS))
        return error_usage(error_new(file->path, "is a counts file, which has no %s",
                                     options->pids.count ? "pids to filter by" : "periods to pass on"));
    conversion->counts_file_count++;
    return counts_file_read(&conversion->from_files, file, inputs->programs.items[0], options->base);
}

static struct error *count_recording(struct conversion *conversion, size_t index)
{
    CLEANUP(input_file_close) struct input_file file;
    TRY(inputs_take(&file, &conversion->inputs.recordings.items[index]));
    if (fleet_file_recognizes(&file))
        return conversion->options->pids.count > 0
                   ? error_usage(error_new(file.path, "is a fleet file, which has no pids to filter by"))
                   : fleet_file_read(&conversion->census, &file);
    if (counts_file_recognizes(&file))
        return add_counts_file(conversion, &file);
    CLEANUP(recording_close) struct recording recording;
    TRY(recording_open(&recording, &file, &conversion->workers));
    vector_each (stream, &recording.streams)
        inputs_remember(&conversion->inputs, &stream->file);
    TRY(choice_check_trace(&recording, conversion->options->event));
    return census_add(&conversion->census, &recording, &conversion->workers);
}

static struct error *count_all(struct conversion *conversion)
{
    const struct inputs *inputs = &conversion->inputs;
    struct census *census = &conversion->census;
    if (inputs->recordings.count + inputs->memory_files.count == 0)
        return error_usage(error_hint(error_new(NULL, "give a recording too, as in: pgen perf.data %s",
                                                text_shell_word(inputs->programs.items[0]->binary.path).text),
                                      "`perf record ./PROGRAM` makes one"));
    census->wants_contexts = (format_find(conversion->options->format)->traits & FORMAT_HAS_CONTEXTS) &&
                             !conversion->options->llvm.ignores_call_chains;
    vector_append(&census->pids, conversion->options->pids.items, conversion->options->pids.count);
    vector_each (program, &inputs->programs)
        TRY(targets_add(&census->targets, *program));
    for (size_t i = 0; i < inputs->recordings.count; i++)
        TRY(count_recording(conversion, i));
    if (inputs->programs.count == 0 && inputs->recordings.count > 0)
        return error_usage(choice_list_binaries(error_new(NULL, "give the binary to make a profile for, too"), census));
    conversion->event_uses = memory_zeroed(census->events.count, sizeof(uint8_t));
    return NULL;
}

static struct error *choose_format(struct conversion *conversion)
{
    const struct options *options = conversion->options;
    const struct inputs *inputs = &conversion->inputs;
    const char *memory_file = inputs->memory_files.count > 0 ? inputs->memory_files.items[0].path : NULL;
    bool suggests_memprof = memory_file || (options->binaries.count == 0 && choice_has_only_data(&conversion->census));
    conversion->format = format_find(options->format ?: suggests_memprof ? "memprof" : NULL);
    bool is_memprof = conversion->format->traits & FORMAT_IS_MEMPROF;
    if (memory_file && !is_memprof)
        return error_usage(
            error_new(memory_file, "is a MemProf profile, which only --format=memprof and memprof-yaml can hold"));
    if (memory_file && inputs->programs.count > 1)
        return error_usage(error_new(memory_file, "is a MemProf profile, which goes with at most one binary"));
    if (is_memprof && conversion->counts_file_count > 0)
        return error_usage(error_new(NULL, "counts files have no data addresses for a MemProf profile"));
    return NULL;
}

static struct error *check_fit(const struct conversion *conversion, const struct choice *choice, uint32_t target)
{
    const struct program *program = conversion->inputs.programs.items[target];
    if (!conversion->census.targets.items[target].is_unchecked)
        return NULL;
    /* Kernels and modules have code where the file does not say. */
    if (!binary_is_patched(&program->binary) && choice->samples_astray > choice->samples / 4)
        return fit_failure(program, choice->samples_astray, choice->samples, "samples are where it has no code");
    return fit_check(&choice->counts, program);
}

static struct error *choose_samples(struct choice *choice, struct conversion *conversion, uint32_t target,
                                    const struct format *format)
{
    const struct inputs *inputs = &conversion->inputs;
    const char *recordings = inputs->recordings.count == 1 ? inputs->recordings.items[0].path : "the set of recordings";
    TRY(choice_make(choice, &conversion->census, target, conversion->options->event, recordings));
    if (!(format->traits & FORMAT_IS_MEMPROF))
        conversion->event_uses[choice->event - conversion->census.events.items] |= USED_FOR_COUNTS;
    if (!(format->traits & FORMAT_HAS_WEIGHTS))
        counts_apply_weights(&choice->counts);
    fit_mend_fused_branches(&choice->counts, inputs->programs.items[target]);
    return check_fit(conversion, choice, target);
}

static struct error *add_counts_files(struct choice *choice, struct conversion *conversion,
                                      const struct program *program)
{
    struct counts *from_files = &conversion->from_files;
    counts_merge(from_files);
    fit_mend_fused_branches(from_files, program);
    TRY(fit_check(from_files, program));
    if (choice->event && !choice->counts.has_runs)
        return error_hint(error_new(program->binary.path, "its plain samples cannot be added to counts files"),
                          "reduce the recordings with --skip-symbolization too, or all with --format=fleet");
    counts_add(&choice->counts, from_files);
    counts_merge(&choice->counts);
    return NULL;
}

/* `program` is NULL if MemProf profiles are merged without a binary. */
static struct error *make_result(struct conversion *conversion, struct program *program, uint32_t target,
                                 const struct choice *choice)
{
    vector_push(&conversion->results, (struct result){0});
    struct result *result = vector_last(&conversion->results);
    TRY(destination_choose(&result->path, conversion->options, &conversion->inputs, program ? &program->binary : NULL,
                           conversion->format));
    TRY(conversion->format->make(&result->product,
                                 &(struct order){conversion->options, program, &choice->counts, choice->event,
                                                 &choice->access_counts, choice->access_event, &conversion->census,
                                                 target, &conversion->inputs.memory_files}));
    if (result->product.uses_accesses)
        conversion->event_uses[choice->access_event - conversion->census.events.items] |= USED_FOR_DATA;
    return NULL;
}

static struct error *make_profile(struct conversion *conversion, uint32_t target)
{
    const struct inputs *inputs = &conversion->inputs;
    struct program *program = inputs->programs.items[target];
    const struct format *format = conversion->format;
    CLEANUP(choice_free) struct choice choice = {0};
    if (conversion->counts_file_count < inputs->recordings.count)
        TRY(choose_samples(&choice, conversion, target, format));
    if (conversion->counts_file_count > 0)
        TRY(add_counts_files(&choice, conversion, program));
    choice_add_accesses(&choice, &conversion->census, target);
    choice.counts.has_contexts &= conversion->census.wants_contexts;
    if (target + 1 == inputs->programs.count && !(format->traits & FORMAT_HAS_WEIGHTS))
        census_release_tables(&conversion->census);
    return make_result(conversion, program, target, &choice);
}

static struct error *make_all(struct conversion *conversion)
{
    CLEANUP(progress_stop) struct progress progress;
    progress_start(&progress, &conversion->workers, conversion->options->quiet);
    TRY(count_all(conversion));
    TRY(choose_format(conversion));
    if (conversion->inputs.programs.count == 0)
        return make_result(conversion, NULL, 0, &(struct choice){0});
    /* Among lib*.so some may have been idle. Only if all were is that an error. */
    size_t count = conversion->inputs.programs.count, idle = 0;
    for (uint32_t target = 0; target < count; target++)
        idle += !census_has_samples(&conversion->census, target);
    for (uint32_t target = 0; target < count; target++)
        if (idle == count || census_has_samples(&conversion->census, target))
            TRY(make_profile(conversion, target));
    return NULL;
}

static struct error *write_all(const struct conversion *conversion)
{
    TRY(destination_prepare(conversion->options, &conversion->inputs));
    AUTO_VECTOR VECTOR(struct output_file) files = {0};
    vector_each (result, &conversion->results)
        vector_push(&files, (struct output_file){result->path, result->product.contents});
    vector_each (result, &conversion->results)
        if (result->product.report.count > 0)
            vector_push(&files, (struct output_file){"-", result->product.report});
    return output_files_write(files.items, files.count);
}

static void print_closing_lines(const struct conversion *conversion)
{
    AUTO_VECTOR struct buffer lines = {0};
    closing_add_events(&lines, &conversion->census, conversion->event_uses);
    if (conversion->counts_file_count > 0)
        message_add(&lines, "added up %s", text_counted(conversion->counts_file_count, "counts file").text);
    closing_add_targets(&lines, &conversion->census);
    closing_add_shortfall(&lines, &conversion->census);
    vector_each (result, &conversion->results) {
        buffer_bytes(&lines, result->product.notes.items, result->product.notes.count);
        if (strcmp(result->path, "-") != 0)
            message_add(&lines, "wrote %s; use it with: %s%s", result->path, result->product.consumer,
                        text_shell_word(result->path).text);
    }
    fputs(buffer_string(&lines), stderr);
}

static void free_conversion(struct conversion *conversion)
{
    vector_each (result, &conversion->results) {
        free(result->path);
        product_free(&result->product);
    }
    vector_free(&conversion->results);
    free(conversion->event_uses);
    counts_free(&conversion->from_files);
    census_free(&conversion->census);
    inputs_free(&conversion->inputs);
}

struct error *convert_run(const struct options *options)
{
    CLEANUP(free_conversion) struct conversion conversion = {.options = options,
                                                             .workers.count = (unsigned)options->threads};
    TRY(inputs_open(&conversion.inputs, options, &conversion.workers));
    TRY(make_all(&conversion));
    TRY(write_all(&conversion));
    if (!options->quiet)
        print_closing_lines(&conversion);
    return NULL;
}
