#include "profile/build/study.h"

#include "profile/build/fit.h"
#include "profile/model/context_tree.h"

void study_begin(struct study *study, struct program *program, const struct counts *counts,
                 const struct llvm_settings *settings)
{
    const struct binary *binary = &program->binary;
    *study = (struct study){
        .program = program,
        .settings = settings,
        .counts = counts,
        .execution = execution_from_counts(counts, program),
        .uses_probes = !settings->ignores_probes && probes_are_present(binary),
        .is_flow_sensitive = symbols_find(binary_symbol_image(binary), "__llvm_fs_discriminator__", NULL),
    };
    struct code_reader reader = code_reader(&program->code, 0);
    execution_cover(&study->coverage, &study->execution.flat.runs, &reader);
}

void study_add_accesses(struct study *study, const struct accesses *accesses)
{
    AUTO_VECTOR struct symbols vtables = symbols_read(binary_symbol_image(&study->program->binary), SYMBOLS_IN_DATA);
    vector_keep_if(symbol, &vtables, text_starts_with(symbol->name, "_ZTV"));
    vector_each (access, accesses) {
        const struct symbol *vtable = vector_covering(&vtables, access->address);
        if (vtable && is_inside(access->instruction))
            vector_push(&study->vtable_loads, (struct vtable_load){access->instruction, access->count, vtable->name});
    }
}

static struct error *read_probes(struct study *study)
{
    const struct binary *binary = &study->program->binary;
    if (!symbols_are_present(binary_symbol_image(binary)))
        return error_hint(error_new(binary->path, "has no symbol table, and its pseudo probes are placed by symbol"),
                          "give the unstripped binary, or name the file with its symbols: --debug-binary=FILE");
    AUTO_VECTOR struct symbols symbols = {0};
    vector_each (piece, &study->catalog.pieces)
        for (size_t i = vector_count_up_to(&binary->symbols, start, piece->start - 1);
             i < binary->symbols.count && binary->symbols.items[i].start < piece->end; i++)
            vector_push(&symbols, binary->symbols.items[i]);
    AUTO_VECTOR struct string_vector names = {0};
    vector_each (function, &study->catalog.functions)
        if (function->is_touched)
            vector_push(&names, function->name);
    TRY(probes_read(&study->probes, binary, &names, &symbols));
    if (study->probes.nodes.count == 0)
        return error_hint(error_new(binary->path, "has pseudo probes, but none in the code that ran"),
                          "build all of it with -fpseudo-probe-for-profiling, or add --use-dwarf-correlation");
    return NULL;
}

void study_follow_blocks(struct study *study)
{
    study->traffic = traffic_measure(study->program, study->counts, (struct traffic_rules){0});
    if (study->counts->has_runs)
        return;
    flow_free(&study->execution.flat);
    study->execution.flat = traffic_infer(&study->traffic, study->program, study->counts);
    struct code_reader reader = code_reader(&study->program->code, 0);
    execution_cover(&study->coverage, &study->execution.flat.runs, &reader);
}

static void want_caller(struct intervals *wanted, struct frame frame)
{
    if (!frame.name)
        intervals_add(wanted, frame.location, frame.location + 1);
}

/* Callers that a limit on depth cuts off are left out, or the copies inlined in them would sway the pre-inliner. */
static void want_callers(struct intervals *wanted, const struct study *study)
{
    struct context_limits limits = study_address_limits(study);
    if (!study->uses_probes || limits.depth == UNSET) {
        vector_each (context, &study->counts->contexts)
            want_caller(wanted, context->frame);
        return;
    }
    AUTO_VECTOR struct frames frames = {0};
    for (struct flow rest = study->execution.by_context, part; !flow_is_empty(&rest);) {
        paths_unfold(&study->counts->contexts, flow_take_context(&rest, &part), &frames);
        frames_shorten(&frames, limits);
        vector_each (frame, &frames)
            want_caller(wanted, *frame);
    }
}

struct error *study_read_source(struct study *study)
{
    if (!study->counts->has_runs)
        study_follow_blocks(study);
    const struct llvm_settings *settings = study->settings;
    AUTO_VECTOR struct intervals wanted = {0};
    if (study->counts->has_contexts)
        want_callers(&wanted, study);
    vector_each (load, &study->vtable_loads)
        intervals_add(&wanted, load->instruction, load->instruction + 1);
    struct catalog_request request = {
        .flow = &study->execution.flat,
        .wanted = &wanted,
        .names_by_symbol = study->dialect != FOR_LLVM,
        .wants_all = settings->fills_all_functions || settings->lists_symbols,
        .uses_symbols = study->uses_probes && settings->uses_symbols,
    };
    TRY(catalog_build(&study->catalog, study->program, request));
    if (study->uses_probes) {
        study->provenance.producer = "";
        return read_probes(study);
    }
    return provenance_check(&study->provenance, study->program, &study->catalog.source, &study->coverage);
}

struct error *study_check_profile(const struct study *study, const struct sample_profile *profile)
{
    if (study->coverage.count > 0 && (!profile || profile->functions.count > 0))
        return NULL;
    const char *path = study->program->binary.path;
    if (study->coverage.count > 0 && study->settings->trims_cold)
        return error_hint(error_new(path, "nothing is left of its profile once the cold functions are trimmed"),
                          "lower the summary counts, or leave out --trim-cold-profile");
    if (study->coverage.count == 0 && study->execution.impossible_runs > 0)
        return fit_failure(study->program, 1, 1, "runs between branches are impossible in its code");
    return error_hint(error_new(path, "its few samples are in no function that a compiler could use"),
                      "record a longer run that spends its time in this binary");
}

struct context_limits study_address_limits(const struct study *study)
{
    struct context_limits limits = study->settings->contexts;
    limits.depth = MIN(limits.depth, study->settings->address_depth);
    return limits;
}

void study_free(struct study *study)
{
    execution_free(&study->execution);
    vector_free(&study->coverage);
    traffic_free(&study->traffic);
    catalog_free(&study->catalog);
    vector_free(&study->vtable_loads);
    probes_free(&study->probes);
}
