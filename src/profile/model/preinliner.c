#include "profile/model/preinliner.h"

#include "base/sort.h"
#include "profile/model/call_order.h"

struct candidate {
    struct context_node *node;
    uint64_t weight, size;
};

struct function {
    const char *name;
    uint64_t guid;
    struct context_nodes contexts; /* those with a profile */
};

struct number_slot {
    uint64_t key; /* a GUID */
    size_t number;
};

struct preinliner {
    struct context_tree *tree;
    const struct inline_sizes *sizes;
    struct thresholds thresholds;
    const struct preinliner_settings *settings;
    VECTOR(struct function) functions; /* by name */
    struct table numbers;
    VECTOR(struct candidate) candidates; /* the best last */
};

static uint64_t call_weight(const struct context_node *node)
{
    const struct function_profile *caller = node->parent->profile;
    if (!caller || !node->profile)
        return 0;
    const struct call_target *target = function_profile_find_call(caller, node->location, node->name);
    return MAX(function_profile_entry_estimate(node->profile), target ? target->count : 0);
}

static size_t number_of(struct preinliner *preinliner, const struct context_node *node)
{
    return table_slot(&preinliner->numbers, struct number_slot, node->guid)->number;
}

static void list_functions(struct preinliner *preinliner, const struct context_nodes *nodes)
{
    vector_each (node, nodes) {
        number_of(preinliner, *node);
        if (preinliner->numbers.count > preinliner->functions.count)
            vector_push(&preinliner->functions, (struct function){.name = (*node)->name, .guid = (*node)->guid});
    }
    vector_sort(&preinliner->functions, compare_strings);
    for (size_t i = 0; i < preinliner->functions.count; i++)
        table_slot(&preinliner->numbers, struct number_slot, preinliner->functions.items[i].guid)->number = i;
    vector_each (node, nodes) {
        struct function *function = &preinliner->functions.items[number_of(preinliner, *node)];
        if ((*node)->profile)
            vector_push(&function->contexts, *node);
    }
}

/* Cold calls come and go with the sampling, and would make the order do so too. */
static struct u64_vector order_functions(struct preinliner *preinliner, const struct context_nodes *nodes)
{
    AUTO_VECTOR struct weighted_calls calls = {0};
    vector_each (node, nodes)
        if (!context_node_is_top(*node))
            vector_push(&calls, (struct weighted_call){number_of(preinliner, (*node)->parent),
                                                       number_of(preinliner, *node), call_weight(*node)});
    vector_sort_by(&calls, callee, caller);
    vector_add_up_equals(&calls, weight);
    uint64_t cold = preinliner->thresholds.cold;
    vector_keep_if(call, &calls, cold == 0 || call->weight > cold);
    return call_order(preinliner->functions.count, &calls);
}

static uint64_t size_of(const struct preinliner *preinliner, const struct context_node *node)
{
    return preinliner->settings->uses_code_size ? inline_sizes_guess(preinliner->sizes, node)
                                                : node->profile->records.count;
}

static bool is_better(const struct candidate *a, const struct candidate *b)
{
    return (COMPARE(a->size == 0, b->size == 0) ?: COMPARE(a->weight, b->weight) ?: COMPARE(b->size, a->size) ?: COMPARE(a->node->guid, b->node->guid)) > 0;
}

static void offer_callees(struct preinliner *preinliner, const struct context_node *caller)
{
    vector_each (child, &caller->children) {
        if (!child->node->profile)
            continue;
        struct candidate candidate = {child->node, call_weight(child->node), size_of(preinliner, child->node)};
        vector_push(&preinliner->candidates, candidate);
        struct candidate *place = vector_last(&preinliner->candidates);
        for (; place > preinliner->candidates.items && !is_better(&candidate, place - 1); place--)
            *place = place[-1];
        *place = candidate;
    }
}

/* The hotter the call, the larger the callee may be. */
static bool should_inline(const struct preinliner *preinliner, struct candidate candidate)
{
    const struct preinliner_settings *settings = preinliner->settings;
    struct thresholds thresholds = preinliner->thresholds;
    bool was_inlined = candidate.node->profile->attributes & ATTRIBUTE_WAS_INLINED;
    if (settings->replays)
        return was_inlined;
    if (candidate.weight <= thresholds.cold)
        return candidate.size < settings->cold_size_limit;
    double heat = thresholds.top > thresholds.cold
                      ? (double)(candidate.weight - thresholds.cold) / (double)(thresholds.top - thresholds.cold)
                      : 1;
    uint64_t limit =
        (uint64_t)((double)settings->hot_size_limit * MIN(heat, 1) * 100 + (double)settings->cold_size_limit + 1);
    return candidate.size < limit * (was_inlined ? settings->bonus_if_inlined : 1);
}

static void take_turn(struct preinliner *preinliner, const struct function *function)
{
    vector_each (context, &function->contexts) {
        struct context_node *node = *context;
        while (node->successor)
            node = node->successor;
        if (node->profile && !node->is_chosen && !context_node_is_top(node))
            context_tree_promote(preinliner->tree, node);
    }
    const struct context_node *top = context_node_find_child(&preinliner->tree->root, 0, function->guid);
    if (!top || !top->profile)
        return;
    const struct preinliner_settings *settings = preinliner->settings;
    uint64_t size = size_of(preinliner, top);
    uint64_t limit = MAX(MIN(size * settings->growth_limit, settings->most_size_limit), settings->least_size_limit);
    preinliner->candidates.count = 0;
    offer_callees(preinliner, top);
    while (preinliner->candidates.count > 0 && size < limit) {
        struct candidate best = preinliner->candidates.items[--preinliner->candidates.count];
        if (!should_inline(preinliner, best))
            continue;
        best.node->is_chosen = true;
        best.node->profile->attributes |= ATTRIBUTE_SHOULD_INLINE;
        size += best.size;
        offer_callees(preinliner, best.node);
    }
}

void preinliner_run(struct context_tree *tree, const struct inline_sizes *sizes, struct thresholds thresholds,
                    const struct preinliner_settings *settings)
{
    struct preinliner preinliner = {tree, sizes, thresholds, .settings = settings};
    AUTO_VECTOR struct context_nodes nodes = context_tree_list(tree);
    list_functions(&preinliner, &nodes);
    AUTO_VECTOR struct u64_vector order = order_functions(&preinliner, &nodes);
    vector_each (number, &order)
        take_turn(&preinliner, &preinliner.functions.items[*number]);
    vector_each (function, &preinliner.functions)
        vector_free(&function->contexts);
    vector_free(&preinliner.functions);
    vector_free(&preinliner.candidates);
    table_free(&preinliner.numbers);
}
