#include "profile/model/density.h"

#include <math.h>
#include <stdio.h>

#include "base/sort.h"
#include "profile/model/summary.h"

static int compare_densities(const void *left, const void *right)
{
    const struct function_density *a = left, *b = right;
    return COMPARE(b->density, a->density) ?: COMPARE(a->weight, b->weight);
}

double density_at_cutoff(struct densities *functions, uint64_t cutoff)
{
    vector_sort(functions, compare_densities);
    uint64_t total = 0, taken = 0;
    vector_each (function, functions)
        total += functions->is_by_block && function->density == 0 ? 0 : function->weight;
    /* Single precision, so that the same function is the last taken as in LLVM's tools. */
    float goal = (float)total * (float)cutoff / (float)CUTOFF_SCALE;
    goal = functions->is_by_block ? floorf(goal) : goal;
    double density = 0;
    for (size_t i = 0; i < functions->count && (float)taken < goal; i++) {
        taken += functions->items[i].weight;
        density = functions->items[i].density;
    }
    return density;
}

double density_threshold(const struct densities *functions, const struct density_settings *settings)
{
    return settings->threshold >= 0 ? settings->threshold : functions->is_by_block ? 60 : 50;
}

struct density_verdict density_verdict(double density, double enough)
{
    struct density_verdict verdict = {"enough"};
    if (density < enough)
        snprintf(verdict.text, sizeof verdict.text,
                 density < 0.05 ? "very thin: record a far longer run"
                                : "thin: record %.1f times as long, or as often, to reach %g",
                 ceil(10 * enough / density) / 10, enough);
    return verdict;
}

static void add_records(const struct function_profile *function, uint64_t *sum, uint64_t *count)
{
    *count += function->records.count;
    vector_each (record, &function->records)
        *sum += record->count;
    vector_each (inlinee, &function->inlinees)
        add_records(inlinee->profile, sum, count);
}

struct densities densities_of_profile(const struct sample_profile *profile)
{
    struct densities functions = {0};
    vector_each (function, &profile->functions) {
        uint64_t sum = 0, count = 0;
        add_records(*function, &sum, &count);
        if (count > 0)
            vector_push(&functions, (struct function_density){(double)sum / (double)count, sum});
    }
    return functions;
}
