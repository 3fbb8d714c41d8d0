#include "cli/intake.h"

#include "cli/closing.h"
#include "cli/messages.h"
#include "profile/build/fit.h"
#include "profile/count/fleet_file.h"

struct error *intake_open(struct intake *intake, const struct options *options)
{
    *intake = (struct intake){.options = options, .workers.count = (unsigned)options->threads};
    return inputs_open(&intake->inputs, options, &intake->workers);
}

static struct error *add_counts_file(struct intake *intake, const struct input_file *file)
{
    const struct options *options = intake->options;
    const struct inputs *inputs = &intake->inputs;
    if (inputs->programs.count != 1)
        return error_usage(error_new(file->path, "is a counts file, which goes with exactly one binary"));
    if (options->pids.count > 0)
        return error_usage(error_new(file->path, "is a counts file, which has no pids to filter by"));
    intake->counts_file_count++;
    return counts_file_read(&intake->from_files, file, inputs->programs.items[0], options->base);
}

static struct error *add_recording(struct intake *intake, struct recording *recording)
{
    vector_each (stream, &recording->streams)
        inputs_remember(&intake->inputs, &stream->file);
    TRY(choice_check_trace(recording, intake->options->event));
    return census_add(&intake->census, recording, &intake->workers);
}

static struct error *count_recording(struct intake *intake, size_t index)
{
    CLEANUP(input_file_close) struct input_file file;
    TRY(inputs_take(&file, &intake->inputs.recordings.items[index]));
    if (fleet_file_recognizes(&file))
        return intake->options->pids.count > 0
                   ? error_usage(error_new(file.path, "is a fleet file, which has no pids to filter by"))
                   : fleet_file_read(&intake->census, &file);
    if (counts_file_recognizes(&file))
        return add_counts_file(intake, &file);
    CLEANUP(recording_close) struct recording recording;
    struct error *error =
        recording_open(&recording, &file, &intake->workers, MAY_PRESUME) ?: add_recording(intake, &recording);
    if (!error || !recording_is_presumed(&recording))
        return error;
    error_free(error);
    return recording_reopen(&recording, &intake->workers) ?: add_recording(intake, &recording);
}

struct error *intake_count(struct intake *intake, struct tally_wants wants)
{
    const struct inputs *inputs = &intake->inputs;
    struct census *census = &intake->census;
    if (inputs->recordings.count + inputs->memory_files.count == 0)
        return error_usage(error_hint(error_new(NULL, "give a recording too, as in: pgen perf.data %s",
                                                text_shell_word(inputs->programs.items[0]->binary.path).text),
                                      "`perf record ./PROGRAM` makes one"));
    census->wants = wants;
    vector_append(&census->pids, intake->options->pids.items, intake->options->pids.count);
    vector_each (program, &inputs->programs)
        TRY(targets_add(&census->targets, *program));
    for (size_t i = 0; i < inputs->recordings.count; i++)
        TRY(count_recording(intake, i));
    if (inputs->programs.count == 0 && inputs->recordings.count > 0)
        return error_usage(choice_list_binaries(error_new(NULL, "give the binary to make a profile for, too"), census));
    intake->event_uses = memory_zeroed(census->events.count, sizeof(uint8_t));
    return NULL;
}

static struct error *check_fit(const struct intake *intake, const struct choice *choice, uint32_t target)
{
    const struct program *program = intake->inputs.programs.items[target];
    if (!intake->census.targets.items[target].is_unchecked)
        return NULL;
    /* Kernels and modules have code where the file does not say. */
    if (!binary_is_patched(&program->binary) && choice->samples_astray > choice->samples / 4)
        return fit_failure(program, choice->samples_astray, choice->samples, "samples are where it has no code");
    return fit_check(&choice->counts, program);
}

static struct error *add_counts_files(struct choice *choice, struct intake *intake, const struct program *program)
{
    struct counts *from_files = &intake->from_files;
    counts_merge(from_files);
    counts_recognize_hits(from_files);
    fit_mend_fused_branches(from_files, program);
    TRY(fit_check(from_files, program));
    if (choice->event && choice->counts.has_runs != from_files->has_runs)
        return error_hint(
            error_new(program->binary.path, "plain samples cannot be added to the counts of branch stacks"),
            "give only one kind; or reduce all with --format=fleet, and pgen takes the better");
    counts_add(&choice->counts, from_files);
    counts_merge(&choice->counts);
    return NULL;
}

struct error *intake_choose(struct choice *choice, struct intake *intake, uint32_t target, bool keeps_weights)
{
    const struct input_files *recordings = &intake->inputs.recordings;
    const struct program *program = intake->inputs.programs.items[target];
    *choice = (struct choice){0};
    if (intake->counts_file_count < recordings->count) {
        TRY(choice_make(choice, &intake->census, target, intake->options->event,
                        recordings->count == 1 ? recordings->items[0].path : "the set of recordings"));
        if (!keeps_weights)
            counts_apply_weights(&choice->counts);
        fit_mend_fused_branches(&choice->counts, program);
        TRY(check_fit(intake, choice, target));
    }
    if (intake->counts_file_count > 0)
        TRY(add_counts_files(choice, intake, program));
    choice_add_accesses(choice, &intake->census, target);
    return NULL;
}

void intake_note_use(struct intake *intake, const struct pooled_event *event, uint8_t use)
{
    if (event)
        intake->event_uses[event - intake->census.events.items] |= use;
}

void intake_describe(struct buffer *lines, const struct intake *intake)
{
    closing_add_events(lines, &intake->census, intake->event_uses);
    intake_describe_doubts(lines, intake);
}

void intake_describe_doubts(struct buffer *lines, const struct intake *intake)
{
    closing_add_event_doubts(lines, &intake->census, intake->event_uses);
    if (intake->counts_file_count > 0)
        message_add(lines, "added up %s", text_counted(intake->counts_file_count, "counts file").text);
    closing_add_targets(lines, &intake->census);
    closing_add_shortfall(lines, &intake->census);
}

void intake_free(struct intake *intake)
{
    free(intake->event_uses);
    counts_free(&intake->from_files);
    census_free(&intake->census);
    inputs_free(&intake->inputs);
}
