#include "disasm/graph.h"

enum mark { IS_STEP = 1, IS_TARGET = 2, IS_ENTRY = 4, IS_LANDING_PAD = 8, IS_CASE = 16, IS_SEEN = 32 };
/* Damaged code could share one table among any number of jumps. */
enum { TABLE_ENTRIES_PER_BYTE = 16 };

struct case_target {
    uint64_t jump, target;
};

struct graph_builder {
    struct graph *graph;
    struct code_reader *reader;
    const struct graph_request *request;
    uint8_t *marks; /* for each byte of the extent */
    VECTOR(struct case_target) cases;
    uint64_t entries_left;
};

/* Returns whether an instruction starts there. */
static bool mark(const struct graph_builder *builder, uint64_t address, unsigned marks)
{
    struct interval extent = builder->request->extent;
    if (!interval_holds(extent, address) || !(builder->marks[address - extent.start] & IS_STEP))
        return false;
    builder->marks[address - extent.start] |= (uint8_t)marks;
    return true;
}

/* Returns whether `address` is in one. */
static bool note_cold_part(const struct graph_builder *builder, uint64_t address)
{
    const struct graph_request *request = builder->request;
    const struct interval *part = request->cold_parts && !interval_holds(request->extent, address)
                                      ? vector_covering(request->cold_parts, address)
                                      : NULL;
    if (part)
        vector_push(&builder->graph->cold_parts, *part);
    return part;
}

static void decode(struct graph_builder *builder)
{
    struct graph *graph = builder->graph;
    struct interval extent = builder->request->extent;
    vector_reserve(&graph->steps, (extent.end - extent.start) / 3);
    for (uint64_t address = extent.start; address < extent.end;) {
        struct instruction instruction = code_decode(builder->reader, address);
        if (instruction.length == 0)
            break;
        vector_push(&graph->steps, (struct step){address, instruction});
        builder->marks[address - extent.start] = IS_STEP;
        if (instruction.kind == INSTRUCTION_INDIRECT_JUMP)
            vector_push(&graph->indirect_jumps,
                        (struct indirect_jump){
                            address, code_trace_jump(builder->reader, graph->steps.items, graph->steps.count)});
        address += instruction.length;
    }
}

/* A table does not say how long it is. It ends at its bounds check, at the next table, or at an entry that leads
 * nowhere. The case that cannot happen leads to the end of the function. */
static void read_table(struct graph_builder *builder, struct indirect_jump *jump, uint64_t next_table)
{
    struct jump_source *table = &jump->source;
    struct cursor entries = code_data_at(builder->reader->code, table->address);
    uint64_t most = MIN(table->entry_count ?: UINT32_MAX, (next_table - table->address) / table->entry_size);
    unsigned unused_bits = 64 - 8U * table->entry_size;
    for (table->entry_count = 0; table->entry_count < most && builder->entries_left > 0; table->entry_count++) {
        uint64_t entry = cursor_uint(&entries, table->entry_size);
        entry = table->is_signed ? (uint64_t)((int64_t)(entry << unused_bits) >> unused_bits) : entry;
        uint64_t target = table->base + (entry << table->shift);
        builder->entries_left--;
        if (!entries.failed && (mark(builder, target, IS_CASE) || note_cold_part(builder, target)))
            vector_push(&builder->cases, (struct case_target){jump->address, target});
        else if (entries.failed || target != builder->request->extent.end)
            break;
    }
    if (table->entry_count == 0)
        table->kind = JUMP_FROM_ANYWHERE;
    else
        mark(builder, table->base, IS_TARGET); /* on AArch64, an instruction names the case that entries count from */
}

static void read_tables(struct graph_builder *builder)
{
    AUTO_VECTOR struct intervals tables = {0};
    vector_each (jump, &builder->graph->indirect_jumps)
        if (jump->source.kind == JUMP_FROM_TABLE)
            intervals_add(&tables, jump->source.address, 0);
    vector_sort_by(&tables, start);
    vector_each (jump, &builder->graph->indirect_jumps) {
        size_t next = vector_count_up_to(&tables, start, jump->source.address);
        if (jump->source.kind == JUMP_FROM_TABLE)
            read_table(builder, jump, next < tables.count ? tables.items[next].start : UINT64_MAX);
    }
    vector_sort_by(&builder->cases, target, jump);
    builder->cases.count = add_up_equals(builder->cases.items, builder->cases.count, sizeof(struct case_target),
                                         sizeof(struct case_target));
}

static void mark_starts(const struct graph_builder *builder)
{
    const struct graph_request *request = builder->request;
    mark(builder, request->extent.start, IS_TARGET | IS_ENTRY);
    vector_each (address, &request->entries)
        mark(builder, *address, IS_TARGET | IS_ENTRY);
    vector_each (address, &request->landing_pads)
        if (!mark(builder, *address, IS_TARGET | IS_LANDING_PAD))
            note_cold_part(builder, *address);
    vector_each (address, &request->seen_targets)
        mark(builder, *address, IS_SEEN);
    vector_each (step, &builder->graph->steps)
        if (instruction_is_direct(step->instruction.kind) && !note_cold_part(builder, step->instruction.target) &&
            step->instruction.kind != INSTRUCTION_CALL)
            mark(builder, step->instruction.target, IS_TARGET);
}

/* Where a cold part jumps back to is an entry. */
static void mark_ways_back(const struct graph_builder *builder)
{
    struct intervals *parts = &builder->graph->cold_parts;
    vector_sort_by(parts, start);
    parts->count = add_up_equals(parts->items, parts->count, sizeof *parts->items, sizeof *parts->items);
    vector_each (part, parts) {
        for (uint64_t address = part->start; address < part->end;) {
            struct instruction instruction = code_at(builder->reader, address);
            if (instruction_is_direct_jump(instruction.kind))
                mark(builder, code_decode(builder->reader, address).target, IS_TARGET | IS_ENTRY);
            address += instruction.length ?: 1;
        }
    }
}

static void cut_into_blocks(const struct graph_builder *builder)
{
    struct graph *graph = builder->graph;
    size_t next_case = 0;
    vector_each (step, &graph->steps) {
        unsigned marks = builder->marks[step->address - builder->request->extent.start];
        bool is_target = marks & (IS_TARGET | IS_CASE | IS_SEEN);
        if (is_target || instruction_ends_block(step[-1].instruction.kind))
            vector_push(&graph->blocks, (struct block){.start = step->address,
                                                       .first_step = (uint32_t)(step - graph->steps.items),
                                                       .first_target = (uint32_t)graph->targets.count,
                                                       .is_target = is_target,
                                                       .is_only_case = (marks & IS_CASE) && !(marks & IS_TARGET),
                                                       .is_entry = marks & IS_ENTRY,
                                                       .is_landing_pad = marks & IS_LANDING_PAD});
        if (instruction_is_direct_jump(step->instruction.kind))
            vector_push(&graph->targets, step->instruction.target);
        for (; next_case < builder->cases.count && builder->cases.items[next_case].jump == step->address; next_case++)
            vector_push(&graph->targets, builder->cases.items[next_case].target);
        struct block *block = vector_last(&graph->blocks);
        block->end = step->address + step->instruction.length;
        block->step_count++;
        block->target_count = (uint32_t)graph->targets.count - block->first_target;
    }
}

void graph_build(struct graph *graph, struct code_reader *reader, const struct graph_request *request)
{
    *graph = (struct graph){0};
    uint64_t size = request->extent.end - request->extent.start;
    AUTO_FREE uint8_t *marks = memory_zeroed(size, sizeof *marks);
    struct graph_builder builder = {graph, reader, request, marks,
                                    .entries_left = TABLE_ENTRIES_PER_BYTE * (size + 64)};
    decode(&builder);
    read_tables(&builder);
    mark_starts(&builder);
    mark_ways_back(&builder);
    cut_into_blocks(&builder);
    vector_free(&builder.cases);
}

void graph_free(struct graph *graph)
{
    vector_free(&graph->steps);
    vector_free(&graph->blocks);
    vector_free(&graph->targets);
    vector_free(&graph->cold_parts);
    vector_free(&graph->indirect_jumps);
}
