#include "profile/build/memory/heap_profile.h"

#include "elf/debug_file.h"
#include "profile/build/symbol_name.h"

/* One call instruction. */
struct call_slot {
    uint64_t key;                         /* its address in the binary */
    ARENA_LIST(struct heap_frame) frames; /* outermost first; none if it is to be dropped */
    uint32_t stack;                       /* of those alone */
    bool is_listed, is_listed_as_leaf;
};

struct guid_slot {
    const char *key;
    uint64_t guid;
};

/* A stack with one more call inside it. */
struct step_slot {
    struct step_key {
        uint64_t outer, address;
    } key;
    uint32_t stack;
};

struct symbolizer {
    struct memory_profile *profile;
    const struct raw_heap *raw;
    const struct binary *binary;
    struct table calls, guids, steps;
    struct u64_vector addresses;
};

/* Replaces the addresses with those of the context that are in the binary, innermost first. */
static void translate(struct symbolizer *symbolizer, const struct raw_context *context)
{
    const struct raw_segment *first = symbolizer->raw->segments.items + context->first_segment,
                             *end = first + context->segment_count;
    const struct raw_segment *segment = NULL;
    symbolizer->addresses.count = 0;
    for (struct cursor rest = context->addresses; cursor_left(&rest) > 0;) {
        uint64_t address = cursor_u64(&rest);
        if (!segment || address <= segment->start || address > segment->end) {
            for (segment = first; segment < end && (address <= segment->start || address > segment->end);)
                segment++;
            if (segment == end || !build_id_matches(&segment->build_id, &symbolizer->binary->image.build_id))
                segment = NULL;
        }
        if (segment)
            vector_push(&symbolizer->addresses, address - segment->bias);
    }
}

static uint64_t guid_of_scope(struct symbolizer *symbolizer, const char *name)
{
    struct guid_slot *slot = table_slot(&symbolizer->guids, struct guid_slot, name);
    slot->guid =
        slot->guid ?: memory_profile_name_function(symbolizer->profile, name, symbol_name_canonical_length(name));
    return slot->guid;
}

static bool is_in_runtime(const char *file)
{
    static const char *const files[] = {"memprof_malloc_linux.cpp", "memprof_interceptors.cpp",
                                        "memprof_new_delete.cpp"};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        if (strcmp(text_base_name(file), files[i]) == 0)
            return true;
    return false;
}

static void describe_call(struct symbolizer *symbolizer, struct call_slot *call, const struct source_map *source)
{
    const struct source_function *function;
    const struct source_span *span = source_map_find(source, call->key, &function);
    if (!span || (span->file < function->files.count && is_in_runtime(function->files.items[span->file])))
        return;
    uint32_t line = span->line, column = span->column;
    for (const struct source_scope *scope = &function->scopes.items[span->scope];;
         scope = &function->scopes.items[scope->parent]) {
        struct heap_frame frame = {guid_of_scope(symbolizer, scope->name), line - scope->declaration_line, column,
                                   scope != function->scopes.items};
        arena_list_insert(&symbolizer->profile->arena, &call->frames, 0, frame);
        if (!frame.is_inlined)
            break;
        line = scope->call_line;
        column = scope->call_column;
    }
    vector_each (frame, &call->frames)
        call->stack = memory_profile_push(symbolizer->profile, call->stack, *frame);
}

/* An allocation belongs to the function that makes it, and to each that this is inlined in. */
static bool add_allocation(struct symbolizer *symbolizer, const struct raw_context *context)
{
    struct memory_profile *profile = symbolizer->profile;
    translate(symbolizer, context);
    uint32_t stack = EMPTY_PATH;
    for (size_t i = symbolizer->addresses.count; i-- > 0;) {
        struct step_slot *step =
            table_slot(&symbolizer->steps, struct step_slot, {stack, symbolizer->addresses.items[i]});
        if (step->stack == EMPTY_PATH) {
            const struct call_slot *call = table_slot(&symbolizer->calls, struct call_slot, step->key.address);
            vector_each (frame, &call->frames)
                stack = memory_profile_push(profile, stack, *frame);
            step->stack = stack;
        }
        stack = step->stack;
    }
    stack_each (part, profile, stack) {
        struct heap_frame frame = memory_profile_innermost(profile, part);
        memory_profile_add_allocation(profile, frame.function, (struct allocation_site){stack, context->block});
        if (!frame.is_inlined)
            break;
    }
    return stack != EMPTY_PATH;
}

/* Every frame but the innermost is a call in its function. */
static void add_calls(struct symbolizer *symbolizer, const struct raw_context *context)
{
    translate(symbolizer, context);
    bool is_leaf = true;
    vector_each (address, &symbolizer->addresses) {
        struct call_slot *call = table_slot(&symbolizer->calls, struct call_slot, *address);
        if (call->frames.count == 0)
            continue;
        bool *is_done = is_leaf ? &call->is_listed_as_leaf : &call->is_listed;
        for (size_t i = call->frames.count - is_leaf; !*is_done && i-- > 0;)
            memory_profile_call(symbolizer->profile, call->frames.items[i].function, call->stack);
        *is_done = true;
        is_leaf = false;
    }
}

static struct error *check_build(const struct raw_heap *raw, const char *path, const struct binary *binary)
{
    if (!binary->image.build_id.size)
        return error_hint(error_new(binary->path, "has no build id, by which heap profiles name binaries"),
                          "link it with -Wl,--build-id, and run it again");
    vector_each (segment, &raw->segments)
        if (build_id_matches(&segment->build_id, &binary->image.build_id))
            return NULL;
    struct error *error = error_new(binary->path, "is not the build that wrote %s", path);
    if (raw->segments.count > 0)
        error_hint(error, "its build id is %s, but that program's is %s", build_id_hex(&binary->image.build_id).text,
                   build_id_hex(&raw->segments.items[0].build_id).text);
    return error_hint(error, "give pgen the binary that was built with -fmemory-profile and ran");
}

static void free_symbolizer(struct symbolizer *symbolizer)
{
    table_free(&symbolizer->calls);
    table_free(&symbolizer->guids);
    table_free(&symbolizer->steps);
    vector_free(&symbolizer->addresses);
}

struct error *heap_profile_add(struct memory_profile *profile, size_t *kept, const struct raw_heap *raw,
                               const char *path, struct program *program)
{
    TRY(check_build(raw, path, &program->binary));
    CLEANUP(free_symbolizer) struct symbolizer symbolizer = {profile, raw, .binary = &program->binary};
    vector_each (context, &raw->contexts) {
        translate(&symbolizer, context);
        vector_each (address, &symbolizer.addresses)
            table_slot(&symbolizer.calls, struct call_slot, *address);
    }
    AUTO_VECTOR struct intervals wanted = {0};
    table_each (struct call_slot, call, &symbolizer.calls)
        intervals_add(&wanted, call->key, call->key + 1);
    intervals_normalize(&wanted);
    CLEANUP(source_map_free) struct source_map source = {0};
    TRY(program_read_source(&source, program, (struct source_query){&wanted, .wants_columns = true}));
    if (source.missing.count > 0 || source.thin.count > 0)
        return error_hint(error_new(program->binary.path, "its debug info is %s",
                                    source.thin.count ? "only line tables, which do not say where functions start"
                                                      : "in .dwo files that are missing"),
                          "build it with -gmlt -fdebug-info-for-profiling, and run it again");
    table_each (struct call_slot, call, &symbolizer.calls)
        describe_call(&symbolizer, call, &source);
    *kept = 0;
    vector_each (context, &raw->contexts)
        *kept += add_allocation(&symbolizer, context);
    vector_each (context, &raw->contexts)
        add_calls(&symbolizer, context);
    if (*kept == 0)
        return error_hint(
            error_new(path, "has no allocation made by code of %s that has debug info", program->binary.path),
            "build it with -gmlt -fdebug-info-for-profiling -fno-omit-frame-pointer, and run it again");
    return NULL;
}

struct error *heap_profile_name_functions(struct memory_profile *profile, struct program *program)
{
    CLEANUP(free_symbolizer) struct symbolizer symbolizer = {.profile = profile};
    vector_each (symbol, &program->binary.symbols)
        guid_of_scope(&symbolizer, symbol->name);
    if (!debug_file_has_dwarf(binary_debug_image(&program->binary)))
        return NULL;
    struct interval all = {0, UINT64_MAX};
    CLEANUP(source_map_free) struct source_map source = {0};
    TRY(program_read_source(&source, program, (struct source_query){.addresses = &(struct intervals){&all, 1, 0}}));
    vector_each (piece, &source.pieces)
        vector_each (scope, &piece->function->scopes)
            guid_of_scope(&symbolizer, scope->name);
    return NULL;
}
