#include "profile/build/source/llvm_profile.h"

#include "profile/build/source/line_contexts.h"
#include "profile/build/source/line_profile.h"
#include "profile/build/source/probe_contexts.h"
#include "profile/build/source/probe_profile.h"
#include "profile/build/source/stacks.h"
#include "profile/build/source/vtables.h"
#include "profile/model/finish.h"

static void build_contexts(struct sample_profile *profile, const struct study *study)
{
    const struct llvm_settings *settings = study->settings;
    CLEANUP(context_tree_free) struct context_tree tree = {0};
    struct named_flow named =
        study->uses_probes ? named_flow_by_address(study, study_address_limits(study)) : named_flow_by_line(study);
    (study->uses_probes ? probe_contexts_build : line_contexts_build)(&tree, study, &named);
    arena_adopt(&profile->arena, &named.names.arena);
    named_flow_free(&named);
    CLEANUP(inline_sizes_free) struct inline_sizes sizes = {0};
    if (settings->preinliner.is_on)
        stacks_measure(&sizes, study);
    finish_contexts(profile, &tree, &sizes, settings);
}

struct error *llvm_profile_build(struct sample_profile *profile, const struct study *study)
{
    *profile = (struct sample_profile){.is_flow_sensitive = study->is_flow_sensitive, .has_probes = study->uses_probes};
    if (study->uses_probes && study->counts->has_contexts && study->counts->names.strings.count > 0)
        return error_hint(error_new(study->program->binary.path,
                                    "has pseudo probes, but the counts have their contexts by source line"),
                          "add --use-dwarf-correlation, as when they were written");
    if (study->counts->has_contexts) {
        build_contexts(profile, study);
    } else {
        (study->uses_probes ? probe_profile_build : line_profile_build)(profile, study);
        if (!study->uses_probes)
            vtables_add(profile, study);
        finish_flat(profile, study->settings);
    }
    vector_each (function, &study->catalog.functions)
        if (study->settings->lists_symbols)
            vector_push(&profile->symbols, function->name);
    vector_sort(&profile->symbols, compare_strings);
    return NULL;
}
