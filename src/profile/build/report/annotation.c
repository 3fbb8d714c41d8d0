#include "profile/build/report/annotation.h"

#include <inttypes.h>
#include <math.h>

#include "profile/build/blocks/stubs.h"

enum { NAME_WIDTH = 100, BYTES_OF_KEYS = 100 };

/* The work on one function. */
struct annotation {
    struct annotator *annotator;
    struct report_function *function;
    const struct routine *routine;
    struct code_reader reader;
    struct table scopes;
};

struct scope_slot {
    const struct source_scope *key;
    uint32_t index;
};

struct annotator annotator_make(struct report *report, const struct study *study, const struct source_map *source)
{
    struct annotator annotator = {report, study, source, .stubs = stubs_find(study->program, &report->arena)};
    vector_append(&annotator.runs_by_end, study->execution.flat.runs.items, study->execution.flat.runs.count);
    vector_sort_by(&annotator.runs_by_end, to);
    return annotator;
}

static const char *name_of(struct annotator *annotator, const char *symbol)
{
    const char *name = report_name(annotator->report, symbol, NAME_WIDTH);
    annotator->size += strlen(name) + BYTES_OF_KEYS / 2;
    return name;
}

static const char *name_of_target(const struct annotation *annotation, uint64_t address)
{
    struct annotator *annotator = annotation->annotator;
    const struct symbol *symbol = vector_covering(&annotator->stubs, address)
                                      ?: symbols_nearest(&annotator->study->program->binary.symbols, address);
    if (symbol && symbol->start == address)
        return name_of(annotator, symbol->name);
    AUTO_FREE char *hex = memory_printf("%#" PRIx64, address);
    return name_of(annotator, is_inside(address) ? hex : "(another binary)");
}

/* Scopes are numbered as they are first needed, each after its parent. */
static uint32_t number_scope(struct annotation *annotation, const struct source_function *source, uint32_t index)
{
    const struct source_scope *scope = &source->scopes.items[index];
    const struct scope_slot *known = table_find(&annotation->scopes, struct scope_slot, scope);
    if (index == 0 || known)
        return known ? known->index : 0;
    struct report_scope listed = {name_of(annotation->annotator, scope->name),
                                  number_scope(annotation, source, scope->parent), scope->call_line};
    typeof(annotation->function->scopes) *scopes = &annotation->function->scopes;
    arena_list_insert(&annotation->annotator->report->arena, scopes, scopes->count, listed);
    return table_slot(&annotation->scopes, struct scope_slot, scope)->index = (uint32_t)scopes->count - 1;
}

static void add_destinations(struct annotation *annotation, struct report_instruction *listed,
                             struct instruction instruction)
{
    struct annotator *annotator = annotation->annotator;
    const struct routine *routine = annotation->routine;
    if (instruction.kind == INSTRUCTION_CALL ||
        (instruction_is_direct(instruction.kind) &&
         !interval_holds((struct interval){routine->start, routine->end}, instruction.target)))
        listed->callee = name_of_target(annotation, instruction.target);
    if (instruction.kind == INSTRUCTION_INDIRECT_CALL || instruction.kind == INSTRUCTION_INDIRECT_JUMP)
        vector_each_equal (transfer, &annotator->study->traffic.transfers, from, listed->address)
            report_count(annotator->report, &listed->targets, name_of_target(annotation, transfer->to),
                         transfer->count);
    vector_each_equal (load, &annotator->study->vtable_loads, instruction, listed->address)
        report_count(annotator->report, &listed->vtables, name_of(annotator, load->vtable), load->count);
    report_rank(&listed->targets);
    report_rank(&listed->vtables);
}

static struct report_instruction describe_step(struct annotation *annotation, const struct step *step)
{
    struct annotator *annotator = annotation->annotator;
    AUTO_VECTOR struct buffer text = {0};
    code_spell(&text, &annotation->reader, step->address);
    struct report_instruction listed = {
        step->address,
        counts_samples_within(annotator->study->counts,
                              (struct interval){step->address, step->address + step->instruction.length}),
        .text = report_text(annotator->report, buffer_string(&text))};
    const struct source_function *source;
    const struct source_span *span = source_map_find(annotator->source, step->address, &source);
    if (span) {
        listed.file = span->file < source->files.count ? text_base_name(source->files.items[span->file]) : "";
        listed.line = span->line;
        listed.scope = number_scope(annotation, source, span->scope);
    }
    add_destinations(annotation, &listed, step->instruction);
    annotator->size += BYTES_OF_KEYS + text.count + strlen(listed.file ?: "");
    return listed;
}

static uint64_t count_at(const struct study *study, uint64_t address)
{
    return coverage_within(&study->coverage, (struct interval){address, address + 1}).bytes_executed;
}

/* A stack's oldest branch has no run before it. So what ended at the jump is counted, and not the jumps themselves. */
static void describe_exit(struct report_block *listed, const struct annotator *annotator, const struct step *exit)
{
    const struct study *study = annotator->study;
    double jumps = 0, misses = 0, ends = 0;
    vector_each_equal (transfer, &study->traffic.transfers, from, exit->address) {
        bool falls_through = transfer->to == exit->address + exit->instruction.length;
        jumps += falls_through ? 0 : (double)transfer->count;
        misses += (double)transfer->misses;
    }
    vector_each_equal (run, &annotator->runs_by_end, to, exit->address)
        ends += (double)run->count;
    double runs = (double)count_at(study, exit->address);
    enum instruction_kind kind = exit->instruction.kind;
    if (kind == INSTRUCTION_CONDITIONAL && runs > 0)
        listed->taken = fmin((study->counts->has_runs ? ends : jumps) / runs, 1);
    if ((kind == INSTRUCTION_CONDITIONAL || kind == INSTRUCTION_INDIRECT_JUMP) && jumps > 0 &&
        study->counts->misses.count > 0)
        listed->mispredicted = misses / jumps;
}

static struct report_block measure_block(const struct study *study, const struct block *block)
{
    struct interval extent = {block->start, block->end};
    double density = study->counts->has_runs ? (double)coverage_within(&study->coverage, extent).bytes_executed /
                                                   (double)(block->end - block->start)
                                             : (double)counts_samples_within(study->counts, extent);
    return (struct report_block){block->start, count_at(study, block->start), density, NAN, .mispredicted = NAN};
}

void annotator_annotate(struct annotator *annotator, struct report_function *function, bool is_whole)
{
    const struct study *study = annotator->study;
    struct arena *arena = &annotator->report->arena;
    struct annotation annotation = {annotator, function, vector_covering(&study->traffic.routines, function->address),
                                    .reader = code_reader(&study->program->code, 0)};
    const struct graph *graph = &annotation.routine->graph;
    arena_list_insert(arena, &function->scopes, 0, (struct report_scope){.name = name_of(annotator, function->symbol)});
    vector_each (block, &graph->blocks) {
        struct report_block listed = measure_block(study, block);
        if (!is_whole && ((listed.count == 0 && listed.density == 0) || annotator->size > MOST_ANNOTATION_BYTES))
            continue;
        describe_exit(&listed, annotator, block_exit(graph, block));
        listed.instructions.items = arena_allocate(arena, block->step_count * sizeof *listed.instructions.items);
        block_each_step (step, graph, block)
            listed.instructions.items[listed.instructions.count++] = describe_step(&annotation, step);
        arena_list_insert(arena, &function->blocks, function->blocks.count, listed);
        annotator->size += BYTES_OF_KEYS;
    }
    table_free(&annotation.scopes);
}

void annotator_free(struct annotator *annotator)
{
    vector_free(&annotator->stubs);
    vector_free(&annotator->runs_by_end);
}
