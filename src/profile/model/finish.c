#include "profile/model/finish.h"

#include "base/text.h"
#include "profile/model/preinliner.h"

/* The initializers of C++ globals have the same names in every file. Returns whether the function itself stays. */
static bool drop_ambiguous(struct function_profile *function)
{
    vector_keep_if(inlinee, &function->inlinees, drop_ambiguous(inlinee->profile));
    return !text_starts_with(function->name, "__cxx_global_var_init") &&
           !text_starts_with(function->name, "__tls_init");
}

static void mark_preinlined(struct function_profile *function)
{
    function->attributes |= ATTRIBUTE_SHOULD_INLINE;
    vector_each (inlinee, &function->inlinees)
        mark_preinlined(inlinee->profile);
}

static void conclude(struct sample_profile *profile, const struct llvm_settings *settings)
{
    vector_keep_if(function, &profile->functions, drop_ambiguous(*function));
    vector_each (function, &profile->functions)
        if (settings->marks_preinlined)
            mark_preinlined(*function);
    profile->is_preinlined |= settings->marks_preinlined;
    sample_profile_freeze(profile);
}

void finish_flat(struct sample_profile *profile, const struct llvm_settings *settings)
{
    vector_each (function, &profile->functions) {
        function_profile_cover_calls(*function);
        if (settings->updates_totals)
            function_profile_update_total(*function);
    }
    if (settings->trims_cold) {
        uint64_t cold = summary_thresholds(profile, settings).cold;
        vector_keep_if(function, &profile->functions, (*function)->total >= cold);
    }
    conclude(profile, settings);
}

static void list_contexts(struct sample_profile *profile, const struct context_tree *tree, bool with_frames)
{
    AUTO_VECTOR struct context_nodes nodes = context_tree_list(tree);
    AUTO_VECTOR struct frames frames = {0};
    profile->has_contexts = true;
    vector_each (node, &nodes) {
        struct function_profile *function = (*node)->profile;
        if (!function)
            continue;
        vector_push(&profile->functions, function);
        if (with_frames) {
            context_node_frames(*node, &frames);
            function->context.items = arena_copy(&profile->arena, frames.items, frames.count * sizeof *frames.items);
            function->context.count = frames.count;
        }
    }
}

/* A context that is not hot joins the one made of its last few frames. */
static void merge_cold(struct context_tree *tree, uint64_t hot, const struct llvm_settings *settings)
{
    CLEANUP(context_tree_free) struct context_tree merged = {0};
    AUTO_VECTOR struct context_nodes nodes = context_tree_list(tree);
    AUTO_VECTOR struct frames frames = {0};
    vector_each (node, &nodes) {
        if (!(*node)->profile || (*node)->profile->total >= hot)
            continue;
        context_node_frames(*node, &frames);
        frames_keep_last(&frames, settings->cold_context_depth);
        struct context_node *sum = context_tree_at(&merged, frames.items, frames.count);
        function_profile_merge(&merged.arena, context_tree_profile(&merged, sum), (*node)->profile);
        (*node)->profile = NULL;
    }
    AUTO_VECTOR struct context_nodes sums = context_tree_list(&merged);
    vector_each (sum, &sums) {
        if (!(*sum)->profile)
            continue;
        context_node_frames(*sum, &frames);
        struct context_node *node = context_tree_at(tree, frames.items, frames.count);
        if (node->profile || !settings->trims_cold || (*sum)->profile->total >= hot)
            function_profile_merge(&tree->arena, context_tree_profile(tree, node), (*sum)->profile);
    }
}

static void trim_cold(struct context_tree *tree, uint64_t hot, bool only_top_level)
{
    AUTO_VECTOR struct context_nodes nodes = context_tree_list(tree);
    vector_each (node, &nodes)
        if ((*node)->profile && (*node)->profile->total < hot && (!only_top_level || context_node_is_top(*node)))
            (*node)->profile = NULL;
}

static void settle_zeros(struct context_tree *tree)
{
    AUTO_VECTOR struct context_nodes nodes = context_tree_list(tree);
    vector_each (node, &nodes)
        if ((*node)->profile)
            function_profile_settle_zeros(&tree->arena, (*node)->profile);
}

struct nesting {
    struct sample_profile *profile;
    struct table tops; /* by GUID */
    bool duplicates_inlinees;
};

struct top_slot {
    uint64_t key;
    struct function_profile *function;
};

/* The first profile of a function gives it its attributes. */
static void add_to_top_level(struct nesting *nesting, const struct context_node *node, bool may_take)
{
    struct sample_profile *profile = nesting->profile;
    struct top_slot *slot = table_slot(&nesting->tops, struct top_slot, node->guid);
    if (!slot->function) {
        slot->function = may_take ? node->profile : function_profile_new(&profile->arena, node->name);
        slot->function->attributes = node->profile->attributes;
        vector_push(&profile->functions, slot->function);
    }
    if (slot->function != node->profile)
        function_profile_merge(&profile->arena, slot->function, node->profile);
}

/* Deepest first, each context becomes an inlinee of its caller. One whose caller has no profile goes to the top. */
static void nest(struct nesting *nesting, const struct context_node *node)
{
    vector_each (child, &node->children) {
        nest(nesting, child->node);
        struct function_profile *callee = child->node->profile;
        if (callee && (!node->profile || nesting->duplicates_inlinees))
            add_to_top_level(nesting, child->node, !node->profile);
        if (callee && node->profile) {
            callee->attributes |= nesting->duplicates_inlinees ? ATTRIBUTE_DUPLICATED : 0;
            function_profile_inline(&nesting->profile->arena, node->profile, child->node->location, callee);
        }
    }
}

static void nest_contexts(struct sample_profile *profile, const struct context_tree *tree,
                          const struct llvm_settings *settings)
{
    struct nesting nesting = {.profile = profile, .duplicates_inlinees = settings->duplicates_inlinees};
    nest(&nesting, &tree->root);
    table_free(&nesting.tops);
}

void finish_contexts(struct sample_profile *profile, struct context_tree *tree, const struct inline_sizes *sizes,
                     const struct llvm_settings *settings)
{
    CLEANUP(sample_profile_free) struct sample_profile all = {0};
    list_contexts(&all, tree, false);
    struct thresholds thresholds = summary_thresholds(&all, settings);
    profile->is_preinlined = settings->preinliner.is_on;
    if (!settings->preinliner.uses_code_size) /* it then counts records */
        settle_zeros(tree);
    if (profile->is_preinlined)
        preinliner_run(tree, sizes, thresholds, &settings->preinliner);
    if (settings->merges_cold == LEFT_OPEN ? !profile->is_preinlined : settings->merges_cold == TURNED_ON)
        merge_cold(tree, thresholds.hot, settings);
    else if (settings->trims_cold)
        trim_cold(tree, thresholds.hot, profile->is_preinlined);
    settle_zeros(tree);
    if (settings->nests_contexts)
        nest_contexts(profile, tree, settings);
    else
        list_contexts(profile, tree, true);
    arena_adopt(&profile->arena, &tree->arena);
    conclude(profile, settings);
}
