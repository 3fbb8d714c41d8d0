/* Files of the counts themselves, for a later run to add up. */
#include "cli/closing.h"
#include "elf/debug_file.h"
#include "profile/build/source/named_flow.h"
#include "profile/count/extract.h"
#include "profile/count/fleet_file.h"

/* With no debug info, contexts stay whole addresses, for the run that reads the file to name and shorten. */
struct error *make_counts_file(struct product *product, const struct order *order)
{
    const struct binary *binary = &order->program->binary;
    CLEANUP(study_free) struct study study;
    study_begin(&study, order->program, &order->choice->counts, &order->options->llvm);
    TRY(study_check_profile(&study, NULL));
    CLEANUP(named_flow_free) struct named_flow named = {0};
    bool has_contexts = order->choice->counts.has_contexts;
    if (has_contexts && study.uses_probes && symbols_are_present(binary_symbol_image(binary))) {
        named = named_flow_by_address(&study, study_address_limits(&study));
    } else if (has_contexts && debug_file_has_dwarf(binary_debug_image(binary))) {
        TRY(study_read_source(&study));
        named = named_flow_by_line(&study);
    } else if (has_contexts) {
        named = named_flow_by_address(&study, (struct context_limits){0, UNSET});
    }
    counts_file_write(&product->contents, has_contexts ? &named.flow : &study.execution.flat,
                      has_contexts ? &named.contexts : NULL, binary, order->options->base);
    closing_add_execution(&product->notes, &study.execution);
    buffer_text(&product->consumer, "pgen BINARY ");
    return NULL;
}

struct error *make_fleet_file(struct product *product, const struct order *order)
{
    fleet_file_write(&product->contents, &order->choice->counts, order->choice->event, &order->program->binary);
    product->uses_accesses = order->choice->access_event;
    /* Which event is best is known only once all hosts are added up. */
    vector_each (event, &order->census->events) {
        if (event == order->choice->event || (order->options->event && event != order->choice->access_event))
            continue;
        CLEANUP(counts_free) struct counts counts = extract_counts(order->census, event, order->target);
        fleet_file_write(&product->contents, &counts, event, &order->program->binary);
    }
    buffer_text(&product->consumer, "pgen BINARY ");
    return NULL;
}
