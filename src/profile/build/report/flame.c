#include "profile/build/report/flame.h"

#include "profile/build/source/stacks.h"

/* Narrower frames than one in so many would be under a pixel. */
enum { FINEST_SHARE = 4000, MOST_FRAMES = 6000, NAME_WIDTH = 120 };
enum { CALLED, INLINED }; /* a frame's location */

struct flame {
    const struct study *study;
    const struct source_map *source;
    struct names names;
    struct paths tree;
    struct u64_vector samples; /* by path */
    struct frames stack;
};

struct branch {
    uint64_t parent; /* its path, plus 1 */
    uint64_t path;
    struct frame frame;
};

struct visit {
    uint64_t path;
    uint32_t depth;
};

struct branches {
    VECTOR_FIELDS(struct branch);
};

void flame_list_code(struct intervals *code, const struct counts *counts)
{
    vector_each (hit, &counts->hits)
        intervals_add(code, hit->address, hit->address + 1);
    vector_each (context, &counts->contexts)
        if (!context->frame.name && counts->stacks.count > 0)
            intervals_add(code, context->frame.location, context->frame.location + 1);
}

static uint32_t extend(struct flame *flame, uint32_t path, const char *name, uint64_t kind)
{
    return paths_extend(&flame->tree, path, (struct frame){names_intern(&flame->names, name, strlen(name)), kind});
}

/* By the function at `address`, and what is inlined there. */
static uint32_t descend(struct flame *flame, uint32_t path, uint64_t address)
{
    const struct symbols *symbols = &flame->study->program->binary.symbols;
    const struct routine *routine = vector_covering(&flame->study->traffic.routines, address);
    const struct symbol *symbol = vector_covering(symbols, address); /* of a caller with no samples of its own */
    const char *name = routine  ? routine_name(routine, symbols, &flame->names.arena)
                       : symbol ? symbol->name
                                : "(no name)";
    path = extend(flame, path, name, CALLED);
    const struct source_function *function;
    const struct source_span *span = source_map_find(flame->source, address, &function);
    flame->stack.count = 0;
    if (span)
        source_stack_append(&flame->stack, function, span->scope, 0, 0, DISCRIMINATORS_WHOLE);
    for (size_t i = 1; i < flame->stack.count; i++)
        path = extend(flame, path, flame->stack.items[i].name, INLINED);
    return path;
}

static void add_samples(struct flame *flame, uint32_t callers, uint64_t address, uint64_t count)
{
    uint32_t path = descend(flame, callers, address);
    while (flame->samples.count <= flame->tree.count)
        vector_push(&flame->samples, 0);
    flame->samples.items[path] += count;
}

static void grow(struct flame *flame, const struct counts *counts)
{
    AUTO_FREE uint32_t *callers = memory_zeroed(counts->contexts.count + 1, sizeof *callers);
    for (size_t number = 1; number <= counts->contexts.count && counts->stacks.count > 0; number++) {
        struct path context = paths_at(&counts->contexts, number);
        if (!context.frame.name)
            callers[number] = descend(flame, callers[context.outer], context.frame.location);
    }
    AUTO_FREE uint64_t *with_chains = memory_zeroed(counts->hits.count, sizeof *with_chains); /* weights, by hit */
    vector_each (stack, &counts->stacks) {
        add_samples(flame, callers[stack->run_context], stack->target, stack->count);
        with_chains[vector_floor(&counts->hits, address, stack->target) - counts->hits.items] += stack->weight;
    }
    vector_each (hit, &counts->hits) {
        uint64_t rest = hit->weight - with_chains[hit - counts->hits.items];
        if (rest > 0)
            add_samples(flame, EMPTY_PATH, hit->address,
                        (uint64_t)((unsigned __int128)hit->count * rest / hit->weight));
    }
    for (size_t path = flame->samples.count; path-- > 1;)
        flame->samples.items[paths_at(&flame->tree, path).outer] += flame->samples.items[path];
}

/* Last name first, as they go on a stack. */
static int compare_branches(const void *left, const void *right)
{
    const struct branch *a = left, *b = right;
    return COMPARE(a->parent, b->parent) ?: strcmp(b->frame.name, a->frame.name) ?:
           COMPARE(b->frame.location, a->frame.location);
}

static struct branches list_widest(const struct flame *flame)
{
    struct branches branches = {0};
    for (size_t path = 1; path < flame->samples.count; path++) {
        struct path step = paths_at(&flame->tree, path);
        vector_push(&branches, (struct branch){step.outer + 1, path, step.frame});
    }
    uint64_t fewest = flame->samples.count > 0 ? flame->samples.items[EMPTY_PATH] / FINEST_SHARE : 0;
    do {
        vector_keep_if(branch, &branches, flame->samples.items[branch->path] > fewest);
        fewest += fewest / 4 + 1;
    } while (branches.count > MOST_FRAMES);
    vector_sort(&branches, compare_branches);
    return branches;
}

void flame_add(struct report *report, const struct study *study, const struct source_map *source)
{
    struct flame flame = {.study = study, .source = source};
    grow(&flame, study->counts);
    AUTO_VECTOR struct branches branches = list_widest(&flame);
    AUTO_VECTOR VECTOR(struct visit) pending = {0};
    vector_push(&pending, (struct visit){EMPTY_PATH, 0});
    while (pending.count > 0) {
        struct visit visit = pending.items[--pending.count];
        vector_each_equal (branch, &branches, parent, visit.path + 1)
            vector_push(&pending, (struct visit){branch->path, visit.depth + 1});
        if (visit.path == EMPTY_PATH)
            continue;
        struct frame frame = paths_at(&flame.tree, visit.path).frame;
        vector_push(&report->flame,
                    (struct flame_frame){report_name(report, frame.name, NAME_WIDTH), flame.samples.items[visit.path],
                                         visit.depth - 1, frame.location == INLINED});
    }
    names_free(&flame.names);
    paths_free(&flame.tree);
    vector_free(&flame.samples);
    vector_free(&flame.stack);
}
