#include "profile/build/source/stacks.h"

#include "profile/build/source/discriminator.h"

static void reverse_from(struct frames *frames, size_t first)
{
    frames_reverse(&(struct frames){.items = frames->items + first, .count = frames->count - first});
}

void source_stack_append(struct frames *frames, const struct source_function *function, uint32_t scope_index,
                         uint32_t line, uint32_t discriminator, enum discriminator_use use)
{
    size_t first = frames->count;
    for (const struct source_scope *scope = &function->scopes.items[scope_index];;
         scope = &function->scopes.items[scope->parent]) {
        uint64_t location = use == DISCRIMINATORS_AS_PROBES
                                ? location_make(discriminator_probe_id(discriminator), 0)
                                : discriminator_locate(scope, line, discriminator, use == DISCRIMINATORS_WHOLE);
        vector_push(frames, (struct frame){scope->name, location});
        if (scope == function->scopes.items)
            break;
        line = scope->call_line;
        discriminator = scope->call_discriminator;
    }
    reverse_from(frames, first);
}

static void append_whole_probe_stack(struct frames *frames, const struct probes *probes, uint32_t node, uint32_t id)
{
    size_t first = frames->count;
    for (; node != NO_NODE; id = probes->nodes.items[node].call_id, node = probes->nodes.items[node].parent)
        vector_push(frames, (struct frame){probes->nodes.items[node].name, location_make(id, 0)});
    reverse_from(frames, first);
}

void probe_stack_append(struct frames *frames, const struct probes *probes, uint32_t node, uint32_t id)
{
    size_t first = frames->count;
    append_whole_probe_stack(frames, probes, node, id);
    for (size_t i = frames->count - 1; i-- > first;) {
        if (frames->items[i].location == 0) {
            frames_keep_last(frames, frames->count - i - 1);
            return;
        }
    }
}

struct measurer {
    struct inline_sizes sizes;
    struct frames stack;
    size_t share, share_count;
} PER_WORKER;

struct measure_job {
    const struct study *study;
    struct measurer *measurers;
};

/* The tree of sizes branches first by the innermost function, so sharing those out makes trees that do not overlap. */
static bool is_ours(const struct measurer *measurer, const char *name)
{
    return hash_bytes(name, strlen(name)) % measurer->share_count == measurer->share;
}

static void measure_piece(struct measurer *measurer, const struct catalog_piece *piece, enum discriminator_use use)
{
    AUTO_FREE uint64_t *by_scope = memory_zeroed(piece->source->scopes.count, sizeof *by_scope);
    for (const struct source_span *span, *end = catalog_spans(piece, &span); span < end; span++)
        by_scope[span->scope] += span->size;
    for (uint32_t scope = 0; scope < piece->source->scopes.count; scope++) {
        if (by_scope[scope] == 0 || !is_ours(measurer, piece->source->scopes.items[scope].name))
            continue;
        measurer->stack.count = 0;
        source_stack_append(&measurer->stack, piece->source, scope, 0, 0, use);
        inline_sizes_add(&measurer->sizes, &measurer->stack, by_scope[scope]);
    }
}

static void measure_share(void *argument, size_t index, unsigned worker)
{
    (void)worker;
    const struct measure_job *job = argument;
    const struct study *study = job->study;
    struct measurer *measurer = &job->measurers[index];
    measurer->share = index;
    measurer->share_count = study->program->workers->count;
    vector_each (piece, &study->catalog.pieces)
        if (study->catalog.functions.items[piece->function].is_touched)
            measure_piece(measurer, piece, study->uses_probes ? DISCRIMINATORS_AS_PROBES : DISCRIMINATORS_WHOLE);
    /* A copy that was optimized away has probes but no instructions, and so costs nothing. */
    for (uint32_t node = 0; node < study->probes.nodes.count; node++) {
        if (study->probes.nodes.items[node].probe_count == 0 ||
            !is_ours(measurer, study->probes.nodes.items[node].name))
            continue;
        measurer->stack.count = 0;
        append_whole_probe_stack(&measurer->stack, &study->probes, node, 0);
        inline_sizes_add(&measurer->sizes, &measurer->stack, 0);
    }
    vector_free(&measurer->stack);
}

void stacks_measure(struct inline_sizes *sizes, const struct study *study)
{
    const struct workers *workers = study->program->workers;
    AUTO_FREE struct measurer *measurers = parallel_allocate(workers, sizeof *measurers);
    parallel_each(workers, workers->count, measure_share, &(struct measure_job){study, measurers});
    for (unsigned i = 0; i < workers->count; i++)
        context_tree_absorb(&sizes->tree, &measurers[i].sizes.tree);
}
