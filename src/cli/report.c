#include "cli/report.h"

#include <math.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/output_file.h"
#include "cli/closing.h"
#include "cli/destination.h"
#include "cli/intake.h"
#include "cli/messages.h"
#include "cli/progress.h"
#include "elf/debug_file.h"
#include "perfdata/event_name.h"
#include "profile/build/report/details.h"
#include "profile/build/report/overview.h"
#include "profile/format/report_json.h"
#include "profile/format/report_text.h"

/* A set of recordings of the binary, as far as its blocks. */
struct subject {
    struct intake intake;
    struct choice choice;
    struct study study;
};

static struct error *open_subject(struct subject *subject, const struct options *options, struct tally_wants wants)
{
    struct intake *intake = &subject->intake;
    TRY(intake_open(intake, options));
    TRY(destination_check(options->output ?: "-", "-o", &intake->inputs));
    TRY(destination_check(options->page ?: "-", "--html", &intake->inputs));
    if (intake->inputs.memory_files.count > 0)
        return error_hint(error_new(intake->inputs.memory_files.items->path, "is a MemProf profile, not a recording"),
                          "`pgen show` lists it");
    if (intake->inputs.programs.count > 1)
        return error_usage(error_new(NULL, "a report is about one binary"));
    CLEANUP(progress_stop) struct progress progress;
    progress_start(&progress, &intake->workers, options->quiet);
    TRY(intake_count(intake, wants));
    TRY(intake_choose(&subject->choice, intake, 0, false));
    census_release_tables(&intake->census);
    struct program *program = intake->inputs.programs.items[0];
    study_begin(&subject->study, program, &subject->choice.counts, &options->llvm);
    study_follow_blocks(&subject->study);
    return study_check_profile(&subject->study, NULL);
}

static void free_subject(struct subject *subject)
{
    study_free(&subject->study);
    choice_free(&subject->choice);
    intake_free(&subject->intake);
}

static void add_samples(struct report *report, const struct subject *subject)
{
    const struct choice *choice = &subject->choice;
    report->binary = subject->study.program->binary.path;
    report->has_branch_stacks = choice->counts.has_runs;
    report->has_call_chains = choice->counts.stacks.count > 0;
    report->samples = report->own_samples = counts_sample_count(&choice->counts);
    report->has_shares_of_bytes = choice->counts.hits.count == 0 || subject->intake.from_files.has_runs;
    if (!choice->event)
        return;
    report->event = report_text(report, event_plain_name(&choice->event->event).text);
    report->own_samples = choice->samples;
    report->samples = choice->event->samples;
    AUTO_VECTOR struct shares shares = census_shares(&subject->intake.census, choice->event);
    vector_each (share, &shares)
        report_count(report, &report->binaries, share->path, share->count);
}

static void add_advice(struct buffer *lines, const struct report *report, const struct binary *binary)
{
    if (report->own_samples < report->samples / 2)
        message_add(lines, "only %s of the samples are in %s, and a profile speeds up no other binary",
                    text_percent(report->own_samples, report->samples).text, binary->name);
    uint64_t unclaimed = report->own_samples;
    vector_each (function, &report->functions)
        unclaimed -= MIN(function->samples, unclaimed);
    if (unclaimed > report->own_samples / 20)
        message_add(lines, "%s of its samples are in no function that is listed%s",
                    text_percent(unclaimed, report->own_samples).text,
                    symbols_are_present(binary_symbol_image(binary)) ? ", such as the stubs in the PLT"
                                                                     : "; give its symbols with --debug-binary");
    if (!report->has_branch_stacks && report->density < report->enough)
        message_add(lines, "branch stacks (`perf record -b`) give a far denser profile, if the CPU records them");
    if (!debug_file_has_dwarf(binary_debug_image(binary)) && !probes_are_present(binary))
        message_add(lines, "%s has no debug info, which a compiler's profile needs; build it with -g", binary->name);
}

/* Frees `lines`. */
static void add_notes(struct report *report, const char *prefix, struct buffer *lines)
{
    for (char *rest = buffer_string(lines), *line; *(line = strsep(&rest, "\n"));) {
        AUTO_FREE char *note = memory_printf("%s%s", prefix, line);
        arena_list_insert(&report->arena, &report->notes, report->notes.count, report_text(report, note));
    }
    vector_free(lines);
}

/* The closing lines of a conversion, without those that the report has tables for. */
static void add_doubts(struct report *report, const char *prefix, struct subject *subject)
{
    struct buffer lines = {0};
    intake_note_use(&subject->intake, subject->choice.event, USED_FOR_COUNTS);
    intake_note_use(&subject->intake, subject->choice.access_event, USED_FOR_DATA);
    intake_describe_doubts(&lines, &subject->intake);
    closing_add_execution(&lines, &subject->study.execution);
    add_notes(report, prefix, &lines);
}

static struct error *compare(struct report *report, const struct subject *subject, const struct options *options)
{
    AUTO_VECTOR struct string_vector operands = {0};
    vector_append(&operands, options->rivals.items, options->rivals.count);
    vector_push(&operands, report->binary);
    struct options other_options = *options;
    other_options.operands = operands;
    other_options.pids.count = 0;
    CLEANUP(free_subject) struct subject other = {0};
    TRY(open_subject(&other, &other_options, (struct tally_wants){0}));
    overview_compare(report, &subject->study, &other.study);
    add_doubts(report, "in the other recording: ", &other);
    return NULL;
}

static struct terminal terminal_for(const char *path)
{
    bool is_terminal = strcmp(path, "-") == 0 && isatty(STDOUT_FILENO);
    struct winsize size = {0};
    if (is_terminal)
        ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
    return (struct terminal){strtoul(getenv("COLUMNS") ?: "", NULL, 10) ?: size.ws_col ?: SIZE_MAX,
                             is_terminal && !*(getenv("NO_COLOR") ?: "") && strcmp(getenv("TERM") ?: "", "dumb") != 0};
}

static struct error *write_report(const struct report *report, const struct options *options)
{
    const char *path = options->output ?: "-";
    AUTO_VECTOR struct buffer text = {0}, page = {0};
    if (options->page)
        report_page_write(&page, report);
    if (options->json)
        report_json_write(&text, report);
    else
        report_text_write(&text, report, terminal_for(path));
    struct output_file files[] = {{options->page, page}, {path, text}};
    bool page_takes_its_place = options->page && strcmp(options->page, path) == 0;
    TRY(output_files_write(files + !options->page, options->page && !page_takes_its_place ? 2 : 1));
    text.count = 0;
    if (options->page && strcmp(options->page, "-") != 0 && !options->quiet)
        message_add(&text, "wrote %s; open it in a browser", options->page);
    message_print(&text);
    return NULL;
}

struct error *report_run(const struct options *options)
{
    CLEANUP(free_subject) struct subject subject = {0};
    bool has_details = options->function || options->page;
    TRY(open_subject(&subject, options, (struct tally_wants){.mispredictions = has_details, .stacks = options->page}));
    struct density_settings density = options->density;
    density.threshold = options->least_density >= 0 ? options->least_density : density.threshold;

    CLEANUP(source_map_free) struct source_map source = {0};
    CLEANUP(report_free) struct report report = {0};
    add_samples(&report, &subject);
    overview_add_functions(&report, &subject.study, &density);
    if (subject.choice.access_event) {
        overview_add_data(&report, &subject.study, &subject.choice.access_counts.accesses);
        study_add_accesses(&subject.study, &subject.choice.access_counts.accesses);
    }
    if (options->page)
        overview_add_heat(&report, &subject.study);
    TRY(has_details ? details_add(&report, &source, &subject.study, options->function, options->page) : NULL);
    struct buffer advice = {0};
    add_advice(&advice, &report, &subject.study.program->binary);
    add_notes(&report, "", &advice);
    add_doubts(&report, "", &subject);
    TRY(options->rivals.count > 0 ? compare(&report, &subject, options) : NULL);
    TRY(write_report(&report, options));
    if (report.density < options->least_density)
        return error_hint(
            error_new(report.binary, "its density of %.1f is below --min-density", floor(10 * report.density) / 10),
            "the recording is %s", density_verdict(report.density, report.enough).text);
    return NULL;
}
