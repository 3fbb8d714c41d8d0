#include "profile/build/blocks/routines.h"

#include <inttypes.h>

#include "elf/unwind_table.h"
#include "profile/build/symbol_name.h"

enum { MOST_PADDING = 256 };

/* What a symbol claims. A symbol inside another's claim is one more entry to it. */
struct outline {
    uint64_t start, end;
    const struct symbol *symbol;
};

struct outlines {
    VECTOR_FIELDS(struct outline);
};

struct routine_job {
    const struct program *program;
    const struct counts *counts;
    struct routines *routines;
    struct intervals cold_parts;
    struct intervals
        by_size; /* minus the size, and an index: large ones go first, so that none runs alone at the end */
};

static struct outlines list_outlines(const struct symbols *symbols)
{
    struct outlines outlines = {0};
    vector_each (symbol, symbols) {
        struct outline *last = outlines.count > 0 ? vector_last(&outlines) : NULL;
        if (last && last->start == symbol->start) {
            last->end = MAX(last->end, symbol->end);
            last->symbol = symbol->is_function && !last->symbol->is_function ? symbol : last->symbol;
        } else if (!last || symbol->start >= last->end) {
            vector_push(&outlines, (struct outline){symbol->start, symbol->end, symbol});
        }
    }
    return outlines;
}

/* Its size is 0 if nothing claims the address. */
static struct routine routine_at(const struct program *program, const struct outlines *outlines, uint64_t address)
{
    const struct code_region *region = vector_covering(&program->code.regions, address);
    if (!region)
        return (struct routine){0};
    size_t next = vector_count_up_to(outlines, start, address);
    uint64_t limit = next < outlines->count ? MIN(outlines->items[next].start, region->end) : region->end;
    struct outline outline = next > 0 ? outlines->items[next - 1] : (struct outline){0};
    struct unwind_entry entry = unwind_table_find(&program->binary, address);
    if (entry.start > outline.start && entry.start >= outline.end)
        outline = (struct outline){entry.start, entry.end, NULL};
    else if (entry.start == outline.start)
        outline.end = MAX(outline.end, entry.end);
    if (outline.start < region->start)
        return (struct routine){0};
    uint64_t following = unwind_table_find(&program->binary, limit - 1).start;
    if (following > address && following >= outline.end) /* functions with no symbols follow */
        limit = outline.end > address ? outline.end : address + 1;
    if (outline.end > outline.start && limit > outline.end + MOST_PADDING) /* or code that nothing describes */
        limit = outline.end + MOST_PADDING;
    if (address >= limit)
        return (struct routine){0};
    return (struct routine){
        outline.start, limit, (outline.end > outline.start ? MIN(outline.end, limit) : limit) - outline.start,
        outline.symbol, .is_cold_part = outline.symbol && symbol_name_is_part(outline.symbol->name)};
}

static struct u64_vector list_addresses(const struct counts *counts)
{
    struct u64_vector addresses = {0};
    vector_each (trace, &counts->traces) {
        vector_push(&addresses, trace->source);
        vector_push(&addresses, trace->target);
    }
    vector_each (caller, &counts->callers)
        vector_push(&addresses, caller->source);
    vector_each (hit, &counts->hits)
        vector_push(&addresses, hit->address);
    sort_by_u64(addresses.items, addresses.count, sizeof(uint64_t), 0);
    return addresses;
}

/* The jumps that were seen make up for those from other functions, and for tables that cannot be found. */
static void list_seen_targets(struct graph_request *request, const struct traces *traces, struct code_reader *reader)
{
    for (size_t i = vector_count_up_to(traces, target, request->extent.start);
         i < traces->count && traces->items[i].target < request->extent.end; i++) {
        const struct trace *trace = &traces->items[i];
        enum instruction_kind kind = code_at(reader, trace->source).kind;
        bool comes_in = instruction_is_direct_jump(kind) && !interval_holds(request->extent, trace->source) &&
                        code_decode(reader, trace->source).target == trace->target;
        if (kind == INSTRUCTION_INDIRECT_JUMP || comes_in)
            vector_push(comes_in ? &request->entries : &request->seen_targets, trace->target);
    }
}

static void build_graph(void *argument, size_t index, unsigned worker)
{
    const struct routine_job *job = argument;
    struct routine *routine = &job->routines->items[job->by_size.items[index].end];
    const struct binary *binary = &job->program->binary;
    struct code_reader reader = code_reader(&job->program->code, worker);
    struct graph_request request = {{routine->start, routine->start + routine->size}, .cold_parts = &job->cold_parts};
    for (size_t i = vector_count_up_to(&binary->symbols, start, routine->start);
         i < binary->symbols.count && binary->symbols.items[i].start < request.extent.end; i++)
        if (binary->symbols.items[i].is_function || !binary->symbols.items[i].is_local)
            vector_push(&request.entries, binary->symbols.items[i].start);
    struct unwind_entry entry = unwind_table_find(binary, routine->start);
    if (entry.start == routine->start)
        unwind_table_list_landing_pads(&request.landing_pads, binary, entry);
    list_seen_targets(&request, &job->counts->traces, &reader);
    graph_build(&routine->graph, &reader, &request);
    vector_free(&request.entries);
    vector_free(&request.landing_pads);
    vector_free(&request.seen_targets);
}

struct routines routines_find(const struct program *program, const struct counts *counts)
{
    struct routines routines = {0};
    struct routine_job job = {program, counts, .routines = &routines};
    AUTO_VECTOR struct outlines outlines = list_outlines(&program->binary.symbols);
    vector_each (outline, &outlines)
        if (outline->start < outline->end && symbol_name_is_part(outline->symbol->name))
            intervals_add(&job.cold_parts, outline->start, outline->end);
    AUTO_VECTOR struct u64_vector addresses = list_addresses(counts);
    vector_each (address, &addresses) {
        struct routine *last = routines.count > 0 ? vector_last(&routines) : &(struct routine){0};
        struct routine routine = *address < last->end ? (struct routine){0} : routine_at(program, &outlines, *address);
        if (routine.size > 0 && routine.start == last->start) {
            last->end = routine.end;
        } else if (routine.size > 0 && routine.start >= last->end) {
            intervals_add(&job.by_size, -routine.size, routines.count);
            vector_push(&routines, routine);
        }
    }
    vector_sort_by(&job.by_size, start);
    parallel_each(program->workers, routines.count, build_graph, &job);
    vector_free(&job.cold_parts);
    vector_free(&job.by_size);
    return routines;
}

/* Global ones first, and of those the one with fewest underscores in front. */
static size_t obscurity_of(const struct symbol *symbol)
{
    return strspn(symbol->name, "_") + (symbol->is_local ? UINT8_MAX : 0);
}

const char *routine_name(const struct routine *routine, const struct symbols *symbols, struct arena *arena)
{
    if (!routine->symbol) {
        AUTO_FREE char *address = memory_printf("%#" PRIx64, routine->start);
        return arena_string(arena, address, strlen(address));
    }
    const struct symbol *best = routine->symbol;
    vector_each_equal (alias, symbols, start, routine->start)
        best = alias->is_function && obscurity_of(alias) < obscurity_of(best) ? alias : best;
    return best->name;
}

void routines_free(struct routines *routines)
{
    vector_each (routine, routines)
        graph_free(&routine->graph);
    vector_free(routines);
}
