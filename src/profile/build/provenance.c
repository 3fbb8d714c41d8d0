#include "profile/build/provenance.h"

/* Finds the heaviest of a series of things whose weights arrive grouped. */
struct heaviest {
    const void *current, *best;
    uint64_t current_weight, best_weight;
};

static void weigh(struct heaviest *heaviest, const void *thing, uint64_t weight)
{
    heaviest->current_weight = (thing == heaviest->current ? heaviest->current_weight : 0) + weight;
    heaviest->current = thing;
    if (thing && heaviest->current_weight > heaviest->best_weight) {
        heaviest->best = thing;
        heaviest->best_weight = heaviest->current_weight;
    }
}

const char *provenance_cure(const struct provenance *provenance)
{
    if (provenance->thin > provenance->undescribed)
        return "add -fdebug-info-for-profiling to -gline-tables-only, or use -g (rustc: -Cdebuginfo=1)";
    return "compile that code with -g (rustc: -Cdebuginfo=1)";
}

static struct error *missing_dwo(const struct program *program, const struct missing_unit *unit)
{
    struct error *error =
        error_new(program->binary.path, "the debug info of sampled code is in %s, which is missing or of another build",
                  unit->dwo_name);
    return error_hint(error,
                      "put the .dwo files where they were built or beside the binary, or their package at %s.dwp",
                      program->binary.path);
}

static struct error *too_little(const struct provenance *provenance, const struct program *program)
{
    bool is_thin = provenance->thin > provenance->undescribed;
    struct error *error =
        error_new(program->binary.path, "%s of what ran has %s",
                  text_percent(provenance->thin + provenance->undescribed, provenance->total).text,
                  is_thin ? "only line tables, which do not say where functions start" : "no debug info");
    if (provenance->hottest_lost)
        error_hint(error, "the hottest such function is %s", provenance->hottest_lost);
    return error_hint(error, "%s, and record again", provenance_cure(provenance));
}

struct error *provenance_check(struct provenance *provenance, const struct program *program,
                               const struct source_map *source, const struct coverage *coverage)
{
    *provenance = (struct provenance){0};
    struct heaviest described = {0}, lost = {0};
    vector_each (stretch, coverage) {
        uint64_t weight = stretch->count * (stretch->end - stretch->start);
        provenance->total += weight;
        const struct source_piece *piece = vector_covering(&source->pieces, stretch->start);
        if (piece) {
            weigh(&described, piece->function, weight);
            continue;
        }
        const struct missing_unit *missing = vector_covering(&source->missing, stretch->start);
        if (missing)
            return missing_dwo(program, missing);
        *(vector_covering(&source->thin, stretch->start) ? &provenance->thin : &provenance->undescribed) += weight;
        const struct symbol *symbol = symbols_nearest(&program->binary.symbols, stretch->start);
        weigh(&lost, symbol && stretch->start < symbol->end ? symbol->name : NULL, weight);
    }
    provenance->hottest_lost = lost.best;
    provenance->producer = described.best ? ((const struct source_function *)described.best)->producer : "";
    /* A static program may rightly spend much of its time in libraries that have no debug info. */
    uint64_t usable = provenance->total - provenance->thin - provenance->undescribed;
    if (provenance->thin > usable || provenance->undescribed / 9 > usable || (provenance->total > 0 && usable == 0))
        return too_little(provenance, program);
    return NULL;
}
