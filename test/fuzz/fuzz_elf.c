/* Any bytes as a binary, with a sample in each of its first functions. */
#include "fuzz.h"
#include "profile/build/fit.h"
#include "profile/build/report/details.h"
#include "profile/build/report/overview.h"
#include "profile/format/report_json.h"

enum { MOST_SAMPLES = 64 };

static void make_report(struct program *program, const struct counts *counts)
{
    CLEANUP(study_free) struct study study;
    study_begin(&study, program, counts, &default_llvm_settings);
    study_follow_blocks(&study);
    if (!succeeds(study_check_profile(&study, NULL)))
        return;
    CLEANUP(source_map_free) struct source_map source = {0};
    CLEANUP(report_free) struct report report = {.binary = ""};
    overview_add_functions(&report, &study, &(struct density_settings){0});
    overview_add_heat(&report, &study);
    succeeds(details_add(&report, &source, &study, NULL, true));
    AUTO_VECTOR struct buffer page = {0};
    report_page_write(&page, &report);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct input_file file = input_file_from_memory("input.ko", (struct bytes){data, size});
    CLEANUP(program_close) struct program program;
    if (!succeeds(program_open(&program, &file, "/nonexistent", &one_worker)))
        return 0;
    CLEANUP(counts_free) struct counts counts = {0};
    vector_each (symbol, &program.binary.symbols)
        if (counts.hits.count < MOST_SAMPLES && is_inside(symbol->start))
            vector_push(&counts.hits, (struct hit){symbol->start, 1, 1});
    succeeds(fit_check(&counts, &program));
    make_profile(&program, &counts, "gcc");
    make_report(&program, &counts);
    vector_each (hit, &counts.hits)
        vector_push(&counts.traces,
                    (struct trace){counts.hits.items[0].address, hit->address, hit->address + 4, .count = 1});
    make_profile(&program, &counts, "text");
    counts_merge(&counts);
    make_profile(&program, &counts, "bolt");
    make_profile(&program, &counts, "order");
    counts.has_contexts = true;
    make_profile(&program, &counts, "extbinary");
    return 0;
}
