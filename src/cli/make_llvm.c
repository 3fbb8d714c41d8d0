#include "cli/make_llvm.h"

#include "cli/closing.h"
#include "profile/build/fit.h"
#include "profile/build/line_profile.h"
#include "profile/build/provenance.h"
#include "profile/format/llvm_binary.h"
#include "profile/format/llvm_text.h"
#include "profile/model/density.h"

static struct error *nothing_ran(const struct program *program, const struct execution *execution)
{
    if (execution->impossible_runs > 0)
        return fit_failure(program, 1, 1, "runs between branches are impossible in its code");
    return error_hint(error_new(program->binary.path, "its few samples are in no function that a compiler could use"),
                      "record a longer run that spends its time in this binary");
}

static struct error *make(struct product *product, const struct order *order,
                          void (*write)(struct buffer *, const struct sample_profile *))
{
    struct program *program = order->program;
    CLEANUP(execution_free) struct execution execution = execution_from_counts(order->counts, program);
    AUTO_VECTOR struct coverage coverage = execution_coverage(&execution, program);
    AUTO_VECTOR struct intervals wanted = {0};
    CLEANUP(catalog_free) struct catalog catalog;
    TRY(catalog_build(&catalog, program, &execution, &wanted));
    struct provenance provenance;
    TRY(provenance_check(&provenance, program, &catalog.source, &coverage));

    CLEANUP(sample_profile_free) struct sample_profile profile =
        line_profile_build(program, &catalog, &execution, &coverage);
    sample_profile_drop_ambiguous(&profile);
    if (coverage.count == 0 || profile.functions.count == 0)
        return nothing_ran(program, &execution);
    sample_profile_freeze(&profile);
    write(&product->contents, &profile);

    closing_add_execution(&product->notes, &execution);
    closing_add_provenance(&product->notes, &provenance);
    closing_add_density(&product->notes, profile.functions.count, density_of_profile(&profile, DENSITY_CUTOFF),
                        DENSITY_ENOUGH);
    product->consumer =
        strstr(provenance.producer, "rustc") ? "rustc -Zprofile-sample-use=" : "clang -fprofile-sample-use=";
    return NULL;
}

struct error *make_llvm_extbinary(struct product *product, const struct order *order)
{
    return make(product, order, llvm_extbinary_write);
}

struct error *make_llvm_text(struct product *product, const struct order *order)
{
    return make(product, order, llvm_text_write);
}
