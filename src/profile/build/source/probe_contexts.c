/* Block probes take their counts from the runs, and call probes from the branches. */
#include "profile/build/source/probe_contexts.h"

#include "profile/build/source/stacks.h"
#include "profile/build/source/tail_calls.h"

struct node_slot {
    uint32_t key; /* a probe node */
    struct context_node *context;
};

struct probe_context_builder {
    struct context_tree *tree;
    const struct study *study;
    struct tail_calls tail_calls;
    struct function_profile **zeros; /* by probe node */
    struct frames calls;             /* the addresses of the context at hand */
    struct table nodes;              /* under that context */
    struct frames callers;           /* the calls, expanded for code in `piece` */
    const struct catalog_piece *piece;
    bool has_callers;
    struct frames addresses, frames;
    struct coverage coverage;
};

/* A call with no probe ends the context. */
static void expand_callers(struct probe_context_builder *builder, uint64_t leaf)
{
    const struct frames *calls = &builder->calls;
    builder->addresses.count = builder->callers.count = 0;
    for (size_t i = 0; i < calls->count; i++) {
        vector_push(&builder->addresses, calls->items[i]);
        tail_calls_append(&builder->tail_calls, &builder->addresses, calls->items[i].location,
                          i + 1 < calls->count ? calls->items[i + 1].location : leaf);
    }
    vector_each (address, &builder->addresses) {
        const struct probe *call = probes_call_at(&builder->study->probes, address->location);
        if (call)
            probe_stack_append(&builder->callers, &builder->study->probes, call->node, call->id);
        else
            builder->callers.count = 0;
    }
}

static struct node_slot *context_of(struct probe_context_builder *builder, const struct probe *probe)
{
    struct node_slot *slot = table_slot(&builder->nodes, struct node_slot, probe->node);
    if (slot->context)
        return slot;
    const struct catalog_piece *piece = vector_covering(&builder->study->catalog.pieces, probe->address);
    if (!builder->has_callers || piece != builder->piece)
        expand_callers(builder, probe->address);
    builder->has_callers = true;
    builder->piece = piece;

    struct frames *frames = &builder->frames;
    frames->count = 0;
    vector_append(frames, builder->callers.items, builder->callers.count);
    probe_stack_append(frames, &builder->study->probes, probe->node, probe->id);
    struct frame leaf = frames->items[--frames->count];
    frames_shorten(frames, builder->study->settings->contexts);
    vector_push(frames, leaf);
    slot->context = context_tree_at(builder->tree, frames->items, frames->count);
    const struct probe_node *node = &builder->study->probes.nodes.items[probe->node];
    struct function_profile *profile = context_tree_profile(builder->tree, slot->context);
    profile->checksum = node->checksum;
    profile->attributes |= node->parent != NO_NODE ? ATTRIBUTE_WAS_INLINED : 0;
    return slot;
}

static struct body_record *record_of(struct probe_context_builder *builder, struct function_profile *profile,
                                     uint32_t id, uint32_t discriminator)
{
    return function_profile_record(&builder->tree->arena, profile, location_make(id, discriminator));
}

/* A probe with a count of 0 did not run, while one with no record may have been optimized away. */
static const struct function_profile *zeros_of(struct probe_context_builder *builder, uint32_t index)
{
    const struct probes *probes = &builder->study->probes;
    const struct probe_node *node = &probes->nodes.items[index];
    if (!builder->zeros[index]) {
        builder->zeros[index] = function_profile_new(&builder->tree->arena, node->name);
        for (size_t i = node->first_probe; i < node->first_probe + node->probe_count; i++)
            record_of(builder, builder->zeros[index], probes->by_node.items[i].id,
                      probes->by_node.items[i].discriminator);
    }
    return builder->zeros[index];
}

static void count_block(struct probe_context_builder *builder, const struct probe *probe, uint64_t count)
{
    const struct probes *probes = &builder->study->probes;
    const struct probe_node *node = &probes->nodes.items[probe->node];
    struct node_slot *slot = context_of(builder, probe);
    struct function_profile *profile = slot->context->profile;
    function_profile_owe_zeros(&builder->tree->arena, profile, zeros_of(builder, probe->node));
    record_of(builder, profile, probe->id, probe->discriminator)->count += count;
    profile->total += count;
    if (probe->id != ENTRY_PROBE)
        return;
    profile->head += count;
    if (node->parent != NO_NODE && !context_node_is_top(slot->context)) {
        context_tree_credit_call(builder->tree, slot->context, count);
        slot->context->parent->profile->checksum = probes->nodes.items[node->parent].checksum;
    }
}

static void count_call(struct probe_context_builder *builder, const struct tie *branch)
{
    const struct probe *probe = probes_call_at(&builder->study->probes, branch->from);
    if (!probe)
        return;
    struct function_profile *profile = context_of(builder, probe)->context->profile;
    record_of(builder, profile, probe->id, 0)->count += branch->count;
    profile->total += branch->count;
    const struct catalog_function *callee = catalog_callee(&builder->study->catalog, branch->to);
    if (callee)
        body_record_add_call(&builder->tree->arena, record_of(builder, profile, probe->id, probe->discriminator),
                             callee->callee_name, branch->count);
}

struct worker_tree {
    struct context_tree tree;
} PER_WORKER;

struct probe_job {
    const struct study *study;
    const struct named_flow *named;
    struct worker_tree *trees;
};

/* Neighbouring contexts share their callers, so trees built from runs of them hardly overlap. */
static void build_share(void *argument, size_t index, unsigned worker)
{
    const struct probe_job *job = argument;
    const struct study *study = job->study;
    const struct named_flow *named = job->named;
    struct context_tree *tree = &job->trees[index].tree;
    AUTO_FREE struct function_profile **zeros = memory_zeroed(study->probes.nodes.count, sizeof *zeros);
    struct probe_context_builder builder = {.tree = tree, .study = study, .zeros = zeros};
    if (study->settings->infers_tail_calls)
        builder.tail_calls = tail_calls_find(study, worker);
    struct code_reader reader = code_reader(&study->program->code, worker);
    const struct probe *probes = study->probes.by_address.items;
    for (struct flow rest = flow_share(&named->flow, index, study->program->workers->count), part;
         !flow_is_empty(&rest);) {
        paths_unfold(&named->contexts, flow_take_context(&rest, &part), &builder.calls);
        builder.has_callers = false;
        table_clear(&builder.nodes);
        execution_cover(&builder.coverage, &part.runs, &reader);
        vector_each (stretch, &builder.coverage)
            for (size_t i = vector_count_up_to(&study->probes.by_address, address, stretch->start - 1);
                 i < study->probes.by_address.count && probes[i].address < stretch->end; i++)
                if (!probes[i].is_call)
                    count_block(&builder, &probes[i], stretch->count);
        vector_each (branch, &part.branches)
            count_call(&builder, branch);
    }
    tail_calls_free(&builder.tail_calls);
    table_free(&builder.nodes);
    vector_free(&builder.calls);
    vector_free(&builder.callers);
    vector_free(&builder.addresses);
    vector_free(&builder.frames);
    vector_free(&builder.coverage);
}

void probe_contexts_build(struct context_tree *tree, const struct study *study, const struct named_flow *named)
{
    const struct workers *workers = study->program->workers;
    AUTO_FREE struct worker_tree *trees = parallel_allocate(workers, sizeof *trees);
    parallel_each(workers, workers->count, build_share, &(struct probe_job){study, named, trees});
    for (unsigned i = 0; i < workers->count; i++)
        context_tree_absorb(tree, &trees[i].tree);
}
