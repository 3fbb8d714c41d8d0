#include "profile/build/source/named_flow.h"

#include "profile/build/source/discriminator.h"
#include "profile/build/source/stacks.h"

struct named_flow named_flow_by_address(const struct study *study, struct context_limits limits)
{
    struct named_flow named = {0};
    AUTO_VECTOR struct frames frames = {0};
    for (struct flow rest = study->execution.by_context, part; !flow_is_empty(&rest);) {
        paths_unfold(&study->counts->contexts, flow_take_context(&rest, &part), &frames);
        frames_shorten(&frames, limits);
        uint64_t context = paths_add(&named.contexts, &frames);
        vector_each (run, &part.runs)
            vector_push(&named.flow.runs, (struct tie){context, run->from, run->to, run->count});
        vector_each (branch, &part.branches)
            vector_push(&named.flow.branches, (struct tie){context, branch->from, branch->to, branch->count});
    }
    flow_merge(&named.flow);
    return named;
}

/* A place in the code, as the debug info sees it. */
struct place {
    const struct source_function *function;
    const struct source_span *span; /* NULL if there is no debug info for it */
};

struct name_slot {
    const char *key, *interned;
};

struct context_slot {
    const struct source_scope *key;
    uint32_t context;
};

struct namer {
    const struct study *study;
    struct named_flow *named;
    struct code_reader reader;
    struct table names;
    struct frames calls, callers, frames; /* addresses; the same as lines; and those of one context */
    struct table contexts;                /* under `callers` */
};

static struct place place_of(const struct namer *namer, uint64_t address)
{
    struct place place = {0};
    place.span = source_map_find(&namer->study->catalog.source, address, &place.function);
    return place;
}

static const char *intern(struct namer *namer, const char *name)
{
    struct name_slot *slot = table_slot(&namer->names, struct name_slot, name);
    slot->interned = slot->interned ?: names_intern(&namer->named->names, name, strlen(name));
    return slot->interned;
}

/* Appends the inline stack of a place, outermost first. */
static void append_stack(struct namer *namer, struct frames *frames, struct place place)
{
    size_t first = frames->count;
    source_stack_append(frames, place.function, place.span->scope, place.span->line, place.span->discriminator,
                        namer->study->is_flow_sensitive ? DISCRIMINATORS_WHOLE : DISCRIMINATORS_BASE);
    for (size_t i = first; i < frames->count; i++)
        frames->items[i].name = intern(namer, frames->items[i].name);
}

/* A caller with no debug info ends the context, as one in another binary does. */
static void set_callers(struct namer *namer)
{
    namer->callers.count = 0;
    table_clear(&namer->contexts);
    vector_each (call, &namer->calls) {
        struct place place = place_of(namer, call->location);
        if (place.span)
            append_stack(namer, &namer->callers, place);
        else
            namer->callers.count = 0;
    }
}

static uint32_t add_context(struct namer *namer, const struct frames *frames, bool was_inlined)
{
    struct named_flow *named = namer->named;
    uint32_t context = paths_add(&named->contexts, frames);
    while (named->was_inlined.count <= context)
        vector_push(&named->was_inlined, false);
    named->was_inlined.items[context] |= was_inlined;
    return context;
}

static uint32_t context_of(struct namer *namer, struct place place)
{
    if (!place.span)
        return EMPTY_PATH;
    struct context_slot *slot =
        table_slot(&namer->contexts, struct context_slot, &place.function->scopes.items[place.span->scope]);
    if (slot->context == EMPTY_PATH) {
        struct frames *frames = &namer->frames;
        frames->count = 0;
        vector_append(frames, namer->callers.items, namer->callers.count);
        append_stack(namer, frames, place);
        const char *leaf = frames->items[--frames->count].name;
        frames_shorten(frames, namer->study->settings->contexts);
        vector_push(frames, (struct frame){leaf, 0});
        slot->context = add_context(namer, frames, place.span->scope != 0);
    }
    return slot->context;
}

/* Whether two places were inlined through the same calls. The innermost functions may differ. */
static bool have_same_callers(struct place a, struct place b)
{
    if (!a.span || !b.span)
        return false;
    const struct source_scope *ours = a.function->scopes.items, *theirs = b.function->scopes.items;
    uint32_t our = a.span->scope, their = b.span->scope;
    for (; our != 0 && their != 0 && &ours[our] != &theirs[their];
         our = ours[our].parent, their = theirs[their].parent) {
        const struct source_scope *our_caller = &ours[ours[our].parent], *their_caller = &theirs[theirs[their].parent];
        if (discriminator_locate(our_caller, ours[our].call_line, ours[our].call_discriminator, true) !=
                discriminator_locate(their_caller, theirs[their].call_line, theirs[their].call_discriminator, true) ||
            strcmp(our_caller->name, their_caller->name) != 0)
            return false;
    }
    return (our == 0) == (their == 0);
}

static void split_run(struct namer *namer, const struct tie *run)
{
    struct place first = place_of(namer, run->from), current = first;
    uint64_t start = run->from, last = run->from;
    for (;;) {
        uint64_t next = last + (code_at(&namer->reader, last).length ?: 1);
        struct place place = current;
        if (next <= run->to && (!current.span || next - current.span->start >= current.span->size))
            place = place_of(namer, next);
        if (next > run->to || !have_same_callers(current, place)) {
            vector_push(&namer->named->flow.runs, (struct tie){context_of(namer, first), start, last, run->count});
            first = place;
            start = next;
        }
        if (next > run->to)
            return;
        current = place;
        last = next;
    }
}

/* A counts file has done the naming and the splitting already. */
static void copy_named(struct namer *namer, const struct flow *part)
{
    vector_each (frame, &namer->calls)
        frame->name = intern(namer, frame->name ?: "");
    struct place first = place_of(namer, part->runs.count ? part->runs.items[0].from : part->branches.items[0].from);
    bool was_inlined = first.span && first.span->scope != 0;
    vector_each (run, &part->runs) {
        struct place place = place_of(namer, run->from);
        was_inlined |= place.span && place.span->scope != 0;
    }
    uint64_t context = add_context(namer, &namer->calls, was_inlined);
    vector_each (run, &part->runs)
        vector_push(&namer->named->flow.runs, (struct tie){context, run->from, run->to, run->count});
    vector_each (branch, &part->branches)
        vector_push(&namer->named->flow.branches, (struct tie){context, branch->from, branch->to, branch->count});
}

struct named_flow named_flow_by_line(const struct study *study)
{
    struct named_flow named = {0};
    struct namer namer = {study, &named, .reader = code_reader(&study->program->code, 0)};
    size_t merged_count = 0;
    for (struct flow rest = study->execution.by_context, part; !flow_is_empty(&rest);) {
        paths_unfold(&study->counts->contexts, flow_take_context(&rest, &part), &namer.calls);
        if (namer.calls.count > 0 && vector_last(&namer.calls)->name) {
            copy_named(&namer, &part);
            continue;
        }
        set_callers(&namer);
        vector_each (run, &part.runs)
            split_run(&namer, run);
        vector_each (branch, &part.branches)
            vector_push(&named.flow.branches, (struct tie){context_of(&namer, place_of(&namer, branch->from)),
                                                           branch->from, branch->to, branch->count});
        if (named.flow.runs.count > 4 * merged_count + (1 << 16)) { /* recursion makes the same ties again and again */
            flow_merge(&named.flow);
            merged_count = named.flow.runs.count;
        }
    }
    flow_merge(&named.flow);
    table_free(&namer.names);
    table_free(&namer.contexts);
    vector_free(&namer.calls);
    vector_free(&namer.callers);
    vector_free(&namer.frames);
    return named;
}

void named_flow_free(struct named_flow *named)
{
    flow_free(&named->flow);
    paths_free(&named->contexts);
    vector_free(&named->was_inlined);
    names_free(&named->names);
}
