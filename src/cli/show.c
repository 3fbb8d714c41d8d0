#include "cli/show.h"

#include "base/output_file.h"
#include "cli/inputs.h"
#include "cli/progress.h"
#include "cli/show_recording.h"

static struct error *describe(struct buffer *out, const struct options *options)
{
    struct workers workers = {.count = (unsigned)options->threads};
    CLEANUP(input_file_close) struct input_file file;
    TRY(input_file_open(&file, options->operands.items[0]));
    if (image_recognizes(&file))
        return error_hint(error_new(file.path, "is a binary"),
                          "show lists what a recording holds: pgen show perf.data");
    if (!recording_recognizes(&file))
        return inputs_unrecognized(&file);
    workers.bytes_total = 2 * file.bytes.size;
    CLEANUP(progress_stop) struct progress progress;
    progress_start(&progress, &workers, options->quiet);
    CLEANUP(recording_close) struct recording recording;
    TRY(recording_open(&recording, &file, &workers));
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
