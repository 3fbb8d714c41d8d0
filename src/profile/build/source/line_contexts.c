/* Unlike in a flat profile, unsampled lines get no record, and a total counts instructions, not bytes. */
#include "profile/build/source/line_contexts.h"

#include "profile/build/source/discriminator.h"

struct context_builder {
    struct context_tree *tree;
    const struct study *study;
    struct code_reader reader;
    struct coverage coverage;
    struct frames frames, callee_frames;
};

static uint64_t location_of(const struct context_builder *builder, const struct source_function *function,
                            const struct source_span *span)
{
    return discriminator_locate(&function->scopes.items[span->scope], span->line, span->discriminator,
                                builder->study->is_flow_sensitive);
}

static void count_stretch(struct context_builder *builder, struct function_profile *profile, struct stretch stretch)
{
    for (uint64_t address = stretch.start; address < stretch.end;) {
        const struct source_function *function = NULL;
        const struct source_span *span = source_map_find(&builder->study->catalog.source, address, &function);
        uint64_t instructions = 0, end = span ? MIN(stretch.end, span->start + span->size) : address + 1;
        for (; address < end; address += code_at(&builder->reader, address).length ?: 1)
            instructions += code_is_locked(&builder->reader, address) ? 2 : 1; /* as LLVM counts them */
        if (!span)
            continue;
        struct body_record *record =
            function_profile_record(&builder->tree->arena, profile, location_of(builder, function, span));
        record->count =
            MAX(record->count,
                stretch.count * discriminator_unpack(span->discriminator, builder->study->is_flow_sensitive).factor);
        profile->total += stretch.count * instructions;
    }
}

/* The head count must go to the same context as the callee's lines, so its frames are shortened as theirs were. */
static void count_call(struct context_builder *builder, struct context_node *caller, const struct tie *branch)
{
    struct context_tree *tree = builder->tree;
    const struct catalog_function *callee = catalog_callee(&builder->study->catalog, branch->to);
    if (!callee)
        return;
    struct frames *frames = &builder->callee_frames;
    frames->count = 0;
    const struct source_function *function;
    const struct source_span *span =
        caller ? source_map_find(&builder->study->catalog.source, branch->from, &function) : NULL;
    if (span) {
        uint64_t location = location_of(builder, function, span);
        body_record_add_call(&tree->arena, function_profile_record(&tree->arena, caller->profile, location),
                             callee->callee_name, branch->count);
        vector_append(frames, builder->frames.items, builder->frames.count);
        vector_last(frames)->location = location;
        frames_shorten(frames, builder->study->settings->contexts);
    }
    struct context_node *node =
        span && frames->count == builder->frames.count ? caller : context_tree_at(tree, frames->items, frames->count);
    node = context_tree_child(tree, node, frames->count ? vector_last(frames)->location : 0, callee->callee_name);
    context_tree_profile(tree, node)->head += branch->count;
}

/* No branch enters an inlined function, so its caller's counts for the call have to be estimated. */
static void infer_inlined_calls(struct context_tree *tree, const struct llvm_settings *settings)
{
    AUTO_VECTOR struct context_nodes nodes = context_tree_list(tree);
    for (size_t i = nodes.count; i-- > 0;) {
        struct context_node *node = nodes.items[i];
        struct function_profile *profile = node->profile;
        if (!profile)
            continue;
        if (profile->head == 0 && !context_node_is_top(node))
            context_tree_credit_call(tree, node,
                                     function_profile_entry_estimate(profile) ?: profile->records.count == 0);
        function_profile_cover_calls(profile);
        if (settings->updates_totals)
            function_profile_update_total(profile);
    }
}

void line_contexts_build(struct context_tree *tree, const struct study *study, const struct named_flow *named)
{
    struct context_builder builder = {tree, study, .reader = code_reader(&study->program->code, 0)};
    for (struct flow rest = named->flow, part; !flow_is_empty(&rest);) {
        uint64_t context = flow_take_context(&rest, &part);
        paths_unfold(&named->contexts, context, &builder.frames);
        struct context_node *node =
            context == EMPTY_PATH ? NULL : context_tree_at(tree, builder.frames.items, builder.frames.count);
        if (node) {
            struct function_profile *profile = context_tree_profile(tree, node);
            profile->attributes |= named->was_inlined.items[context] ? ATTRIBUTE_WAS_INLINED : 0;
            execution_cover(&builder.coverage, &part.runs, &builder.reader);
            vector_each (stretch, &builder.coverage)
                count_stretch(&builder, profile, *stretch);
        }
        vector_each (branch, &part.branches)
            count_call(&builder, node, branch);
    }
    infer_inlined_calls(tree, study->settings);
    vector_free(&builder.coverage);
    vector_free(&builder.frames);
    vector_free(&builder.callee_frames);
}
