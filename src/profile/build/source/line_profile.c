/* The rules are llvm-profgen's, quirks included, because clang's thresholds are tuned to them:
 *
 * - A line's count is the largest of its instructions' counts, times their duplication factor.
 * - A total is the sum of count times bytes, and includes inlinees.
 * - Every line of a sampled function gets a record, since a missing one means "unknown" and not "never".
 * - A branch to a function's entry is a call, whatever the instruction.
 *
 * For GCC, discriminators are taken as they are or dropped, and the clones of a function add up.
 */
#include "profile/build/source/line_profile.h"

#include "profile/build/source/discriminator.h"

struct line_builder {
    struct arena arena;
    const struct source_function *source;
    VECTOR(struct function_profile *) by_scope; /* of `source`; NULL until something is counted in it */
    struct u64_vector totals;                   /* likewise */
} PER_WORKER;

struct line_job {
    const struct catalog *catalog;
    const struct ties *branches;
    const struct coverage *coverage;
    bool is_flow_sensitive, fills_all_functions, adds_clones;
    uint32_t discriminator_mask;
    struct line_builder *builders;
    struct function_profile **profiles; /* by catalog function; NULL if it has none */
};

static struct function_profile *profile_of(const struct line_job *job, struct line_builder *builder, uint32_t index)
{
    if (!builder->by_scope.items[index]) {
        const struct source_scope *scopes = builder->source->scopes.items, *scope = &scopes[index];
        uint64_t call =
            discriminator_locate(&scopes[scope->parent], scope->call_line,
                                 scope->call_discriminator & job->discriminator_mask, job->is_flow_sensitive);
        builder->by_scope.items[index] =
            function_profile_inlinee(&builder->arena, profile_of(job, builder, scope->parent), call, scope->name);
    }
    return builder->by_scope.items[index];
}

static struct body_record *record_of(const struct line_job *job, struct line_builder *builder,
                                     const struct source_span *span)
{
    uint64_t location = discriminator_locate(&builder->source->scopes.items[span->scope], span->line,
                                             span->discriminator & job->discriminator_mask, job->is_flow_sensitive);
    return function_profile_record(&builder->arena, profile_of(job, builder, span->scope), location);
}

static void count_lines(const struct line_job *job, struct line_builder *builder, const struct catalog_piece *piece,
                        bool is_sampled)
{
    const struct stretch *stretches = job->coverage->items;
    size_t next = vector_count_up_to(job->coverage, end, piece->start);
    for (const struct source_span *span, *end = catalog_spans(piece, &span); span < end; span++) {
        uint64_t span_end = span->start + span->size, largest = 0;
        while (next < job->coverage->count && stretches[next].end <= span->start)
            next++;
        for (size_t i = next; i < job->coverage->count && stretches[i].start < span_end; i++) {
            largest = MAX(largest, stretches[i].count);
            builder->totals.items[span->scope] +=
                stretches[i].count * (MIN(stretches[i].end, span_end) - MAX(stretches[i].start, span->start));
        }
        if (largest == 0 && !is_sampled)
            continue;
        struct body_record *record = record_of(job, builder, span);
        record->count =
            MAX(record->count, largest * discriminator_unpack(span->discriminator, job->is_flow_sensitive).factor);
    }
}

static void count_calls(const struct line_job *job, struct line_builder *builder, const struct catalog_piece *piece)
{
    const struct ties *branches = job->branches;
    for (size_t i = vector_count_up_to(branches, from, piece->start - 1);
         i < branches->count && branches->items[i].from < piece->end; i++) {
        const struct catalog_function *callee = catalog_callee(job->catalog, branches->items[i].to);
        const struct source_span *span =
            callee ? vector_floor(&piece->source->spans, start, branches->items[i].from) : NULL;
        if (span)
            body_record_add_call(&builder->arena, record_of(job, builder, span), callee->callee_name,
                                 branches->items[i].count);
    }
}

/* Ends the work on one source function, and starts it on `next` unless that is NULL. */
static void switch_source(struct line_builder *builder, const struct source_function *next,
                          struct function_profile *root)
{
    for (size_t i = builder->totals.count; i-- > 0;) {
        if (builder->totals.items[i] == 0)
            continue;
        builder->by_scope.items[i]->total += builder->totals.items[i];
        if (i > 0)
            builder->totals.items[builder->source->scopes.items[i].parent] += builder->totals.items[i];
    }
    builder->source = next;
    builder->totals.count = builder->by_scope.count = 0;
    for (size_t i = 0; next && i < next->scopes.count; i++) {
        vector_push(&builder->totals, 0);
        vector_push(&builder->by_scope, i == 0 ? root : NULL);
    }
}

static void build_function(void *argument, size_t index, unsigned worker)
{
    struct line_job *job = argument;
    struct line_builder *builder = &job->builders[worker];
    const struct catalog_function *function = &job->catalog->functions.items[index];
    struct function_profile *root = function_profile_new(&builder->arena, function->name);
    AUTO_VECTOR VECTOR(struct function_profile *) clones = {0};
    vector_each (number, &function->pieces) {
        const struct catalog_piece *piece = &job->catalog->pieces.items[*number];
        if (piece->source != builder->source) {
            bool is_clone = builder->source && job->adds_clones;
            if (is_clone)
                vector_push(&clones, function_profile_new(&builder->arena, function->name));
            switch_source(builder, piece->source, is_clone ? *vector_last(&clones) : root);
        }
        count_lines(job, builder, piece, function->is_sampled || job->fills_all_functions);
        count_calls(job, builder, piece);
    }
    switch_source(builder, NULL, NULL);
    vector_each (clone, &clones)
        function_profile_merge(&builder->arena, root, *clone);
    if (root->records.count > 0 || root->inlinees.count > 0)
        job->profiles[index] = root;
}

/* A callee's name may be its own, that of another function in the catalog, or neither. */
static void add_heads(struct sample_profile *profile, const struct line_job *job)
{
    const struct catalog *catalog = job->catalog;
    CLEANUP(names_free) struct names other_names = {0};
    AUTO_VECTOR VECTOR(struct function_profile *) profiles = {0};
    vector_reserve(&profiles, catalog->functions.count);
    vector_append(&profiles, job->profiles, catalog->functions.count);
    vector_each (branch, job->branches) {
        const struct catalog_function *callee = catalog_callee(catalog, branch->to);
        if (!callee)
            continue;
        const char *name = callee->callee_name;
        size_t index = name == callee->name ? (size_t)(callee - catalog->functions.items)
                                            : names_find(&catalog->names, name, strlen(name));
        if (index == NO_NAME)
            index = catalog->functions.count + names_add(&other_names, name, strlen(name));
        if (index == profiles.count)
            vector_push(&profiles, NULL);
        if (!profiles.items[index])
            profiles.items[index] = function_profile_new(&profile->arena, name);
        profiles.items[index]->head += branch->count;
    }
    vector_each (function, &profiles)
        if (*function)
            vector_push(&profile->functions, *function);
}

void line_profile_build(struct sample_profile *profile, const struct study *study)
{
    const struct program *program = study->program;
    const struct catalog *catalog = &study->catalog;
    AUTO_FREE struct line_builder *builders = parallel_allocate(program->workers, sizeof *builders);
    AUTO_FREE struct function_profile **profiles = memory_zeroed(catalog->functions.count, sizeof *profiles);
    static const uint32_t masks[] = {
        [FOR_LLVM] = UINT32_MAX, [FOR_GCC] = UINT16_MAX, [FOR_GCC_WITHOUT_DISCRIMINATORS] = 0};
    struct line_job job = {
        .catalog = catalog,
        .branches = &study->execution.flat.branches,
        .coverage = &study->coverage,
        .is_flow_sensitive = study->is_flow_sensitive || study->dialect != FOR_LLVM,
        .fills_all_functions = study->settings->fills_all_functions,
        .adds_clones = study->dialect != FOR_LLVM,
        .discriminator_mask = masks[study->dialect],
        .builders = builders,
        .profiles = profiles,
    };
    parallel_each(program->workers, catalog->functions.count, build_function, &job);
    add_heads(profile, &job);
    for (struct line_builder *builder = builders; builder < builders + program->workers->count; builder++) {
        arena_adopt(&profile->arena, &builder->arena);
        vector_free(&builder->by_scope);
        vector_free(&builder->totals);
    }
}
