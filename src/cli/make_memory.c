/* From heap profiles and samples of loads to a MemProf profile. */
#include "cli/formats.h"
#include "cli/memory_file.h"
#include "cli/messages.h"
#include "profile/build/memory/data_profile.h"
#include "profile/format/memprof_indexed.h"
#include "profile/format/memprof_yaml.h"

static struct error *add_loads(struct memory_profile *profile, struct product *product, const struct order *order)
{
    struct data_verdict verdict = {0};
    if (order->choice->access_event)
        TRY(data_profile_add(profile, &verdict, &order->choice->access_counts.accesses, order->program));
    if (verdict.samples == 0)
        return error_hint(
            error_new(order->program->binary.path, "no sample has the address of one of its variables or literals"),
            "record loads with their addresses, and for longer: perf mem record -t load ./PROGRAM");
    product->uses_accesses = true;
    message_add(&product->notes, "%s in variables and string literals", text_counted(verdict.samples, "sample").text);
    if (verdict.samples < verdict.samples_needed)
        message_add(&product->notes, "too few to call the rest cold, which takes about %s; record for longer",
                    text_grouped(verdict.samples_needed).text);
    return NULL;
}

static void describe(struct product *product, const struct memory_profile *profile)
{
    struct heap_summary summary = memory_profile_summarize(profile);
    if (summary.contexts > 0)
        message_add(&product->notes, "%s, of which %s cold", text_counted(summary.contexts, "heap context").text,
                    text_grouped(summary.cold_contexts).text);
    if (profile->has_data)
        message_add(&product->notes, "static data: %s accessed, %s cold", text_grouped(profile->data.count).text,
                    text_grouped(profile->cold_symbols.count + profile->cold_hashes.count).text);
    buffer_text(&product->consumer, profile->has_data ? "clang -fpartition-static-data-sections -fmemory-profile-use="
                                                      : "clang -fmemory-profile-use=");
}

static struct error *build(struct memory_profile *profile, struct product *product, const struct order *order)
{
    profile->schema = order->options->keeps_all_heap_fields ? FULL_SCHEMA : USUAL_SCHEMA;
    vector_each (kept, order->memory_files) {
        CLEANUP(input_file_close) struct input_file file;
        TRY(inputs_take(&file, kept));
        if (memprof_indexed_recognizes(&file) && memprof_indexed_has_counters(&file))
            return error_hint(error_new(file.path, "holds the counters of an instrumented run, which would be lost"),
                              "take only its MemProf part: pgen show %s >part.yaml", text_shell_word(file.path).text);
        TRY(memory_file_add(profile, &file, order->program));
    }
    if (order->choice->event)
        TRY(add_loads(profile, product, order));
    memory_profile_freeze(profile);
    if (profile->records.count + profile->data.count + profile->cold_symbols.count + profile->cold_hashes.count == 0)
        return error_hint(error_new(NULL, "the MemProf profiles hold nothing"),
                          "give raw heap profiles, or a recording of loads");
    describe(product, profile);
    return NULL;
}

struct error *make_memprof(struct product *product, const struct order *order)
{
    CLEANUP(memory_profile_free) struct memory_profile profile = {0};
    TRY(build(&profile, product, order));
    memprof_indexed_write(&product->contents, &profile);
    return NULL;
}

struct error *make_memprof_yaml(struct product *product, const struct order *order)
{
    CLEANUP(memory_profile_free) struct memory_profile profile = {0};
    TRY(build(&profile, product, order));
    memprof_yaml_write(&product->contents, &profile, false);
    product->consumer.count = 0;
    buffer_text(&product->consumer, "pgen ");
    return NULL;
}
