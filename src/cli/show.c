#include "cli/show.h"

#include "base/output_file.h"
#include "cli/inputs.h"
#include "cli/memory_file.h"
#include "cli/progress.h"
#include "cli/show_recording.h"

static struct error *describe(struct buffer *out, const struct options *options)
{
    struct workers workers = {.count = (unsigned)options->threads};
    CLEANUP(inputs_free) struct inputs inputs;
    TRY(inputs_open(&inputs, options, &workers));
    struct program *program = inputs.programs.count > 0 ? inputs.programs.items[0] : NULL;
    if (program && inputs.memory_files.count == 0)
        return error_hint(error_new(program->binary.path, "is a binary"),
                          "show lists what a recording holds: pgen show perf.data");
    if (inputs.recordings.count + inputs.memory_files.count != 1)
        return error_usage(error_new(NULL, "show takes one recording, or a MemProf profile and its binary"));
    CLEANUP(input_file_close) struct input_file file;
    TRY(inputs_take(&file, inputs.recordings.items ?: inputs.memory_files.items));
    if (inputs.memory_files.count > 0)
        return options->json
                   ? error_usage(error_new(file.path, "is a MemProf profile, which show prints as YAML, not JSON"))
                   : memory_file_show(out, &file, program);
    if (!recording_recognizes(&file))
        return error_hint(error_new(file.path, "is a counts or fleet file"), "it is text, so read it as it is");
    CLEANUP(progress_stop) struct progress progress;
    progress_start(&progress, &workers, options->quiet);
    CLEANUP(recording_close) struct recording recording;
    TRY(recording_open(&recording, &file, &workers, SURVEYS_ALL));
    CLEANUP(inventory_free) struct inventory inventory;
    TRY(inventory_take(&inventory, &recording, &options->pids, &workers));
    (options->json ? show_recording_json : show_recording_text)(out, &inventory);
    return NULL;
}

struct error *show_run(const struct options *options)
{
    AUTO_VECTOR struct buffer out = {0};
    TRY(describe(&out, options));
    return output_files_write(&(struct output_file){"-", out}, 1);
}
