/* A probe counts as often as its address ran. Copies of one probe, as unrolling makes, add up. */
#include "profile/build/source/probe_profile.h"

struct probe_builder {
    struct sample_profile *profile;
    const struct probes *probes;
    struct function_profile **by_node; /* NULL until something is counted in it */
    struct names top_names;            /* numbered as the profile's functions are */
};

static struct function_profile *profile_of(struct probe_builder *builder, uint32_t index)
{
    if (builder->by_node[index])
        return builder->by_node[index];
    const struct probe_node *node = &builder->probes->nodes.items[index];
    struct sample_profile *profile = builder->profile;
    struct function_profile *function;
    if (probe_node_caller(node) != NO_NODE) {
        function = function_profile_inlinee(&profile->arena, profile_of(builder, node->parent),
                                            location_make(node->call_id, 0), node->name);
    } else {
        size_t number = names_add(&builder->top_names, node->name, strlen(node->name));
        if (number == profile->functions.count)
            vector_push(&profile->functions, function_profile_new(&profile->arena, node->name));
        function = profile->functions.items[number];
    }
    function->checksum = node->checksum;
    return builder->by_node[index] = function;
}

static void count_probe(struct probe_builder *builder, const struct probe *probe, uint64_t count)
{
    struct function_profile *function = profile_of(builder, probe->node);
    function_profile_record(&builder->profile->arena, function, location_make(probe->id, probe->discriminator))
        ->count += count;
    function->head += probe->id == ENTRY_PROBE ? count : 0;
    for (uint32_t node = probe->node; count > 0 && node != NO_NODE;
         node = probe_node_caller(&builder->probes->nodes.items[node]))
        builder->by_node[node]->total += count;
}

void probe_profile_build(struct sample_profile *profile, const struct study *study)
{
    const struct catalog *catalog = &study->catalog;
    AUTO_FREE struct function_profile **by_node = memory_zeroed(study->probes.nodes.count, sizeof *by_node);
    struct probe_builder builder = {profile, &study->probes, .by_node = by_node};
    vector_each (probe, &study->probes.by_address) {
        const struct stretch *stretch = vector_covering(&study->coverage, probe->address);
        const struct catalog_piece *piece = stretch ? NULL : vector_covering(&catalog->pieces, probe->address);
        if (stretch ||
            (piece && (catalog->functions.items[piece->function].is_sampled || study->settings->fills_all_functions)))
            count_probe(&builder, probe, stretch ? stretch->count : 0);
    }
    vector_each (branch, &study->execution.flat.branches) {
        const struct catalog_function *callee = catalog_callee(catalog, branch->to);
        const struct probe *call = callee ? probes_call_at(&study->probes, branch->from) : NULL;
        if (!call)
            continue;
        struct body_record *record =
            function_profile_record(&profile->arena, profile_of(&builder, call->node), location_make(call->id, 0));
        body_record_add_call(&profile->arena, record, callee->callee_name, branch->count);
    }
    names_free(&builder.top_names);
}
