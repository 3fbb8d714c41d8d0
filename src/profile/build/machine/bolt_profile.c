#include "profile/build/machine/bolt_profile.h"

#include <elf.h>

#include "profile/build/machine/bolt_names.h"

/* BOLT follows a jump through a table or, on x86, a slot. It takes any other for a tail call if the function has one
 * block, or the jump's block undoes the frame. */
static bool is_understood(const struct program *program, const struct graph *graph, const struct indirect_jump *jump)
{
    const struct block *block = vector_covering(&graph->blocks, jump->address);
    if (graph->blocks.count == 1 || jump->source.kind == JUMP_FROM_TABLE ||
        (jump->source.kind == JUMP_FROM_SLOT && program->code.machine == EM_X86_64))
        return true;
    block_each_step (step, graph, block)
        if (step->instruction.traits & INSTRUCTION_POPS)
            return true;
    return false;
}

/* BOLT calls a function that it will leave alone non-simple. */
static enum standing judge(const struct program *program, const struct routine *routine)
{
    const struct graph *graph = &routine->graph;
    bool has_relocations = binary_has_relocations(&program->binary), is_x86 = program->code.machine == EM_X86_64;
    if (!has_relocations && (routine->is_cold_part || graph->cold_parts.count > 0))
        return ROUTINE_HAS_NO_BLOCKS;
    enum standing standing = ROUTINE_COUNTS;
    vector_each (jump, &graph->indirect_jumps) {
        if (!is_x86 && jump->source.kind == JUMP_FROM_TABLE)
            return ROUTINE_HAS_NO_CASES;
        if (!(is_x86 && has_relocations) && !is_understood(program, graph, jump))
            standing = ROUTINE_HAS_NO_DENSITY;
    }
    return standing;
}

struct traffic_rules bolt_traffic_rules(const struct program *program)
{
    bool is_rewritten = binary_is_rewritten(&program->binary);
    return (struct traffic_rules){is_rewritten ? NULL : judge, .keeps_parts_apart = !is_rewritten};
}

void bolt_profile_build(struct bolt_profile *profile, const struct program *program, const struct traffic *traffic,
                        const struct counts *counts, const struct accesses *accesses)
{
    CLEANUP(bolt_names_free) struct bolt_names names =
        bolt_names_make(program, &traffic->routines, accesses, &profile->names);
    if (!counts->has_runs) {
        vector_each (hit, &counts->hits)
            vector_push(&profile->samples,
                        (struct bolt_record){bolt_names_place(&names.code, hit->address), .count = hit->count});
        vector_keep_if(sample, &profile->samples, sample->from.name);
        return;
    }
    vector_each (transfer, &traffic->transfers)
        vector_push(&profile->branches, (struct bolt_record){bolt_names_place(&names.code, transfer->from),
                                                             bolt_names_place(&names.code, transfer->to),
                                                             transfer->count, transfer->misses, 0});
    vector_keep_if(branch, &profile->branches, branch->from.name || branch->to.name);
    vector_each (access, accesses)
        vector_push(&profile->accesses,
                    (struct bolt_record){bolt_names_place(&names.code, access->instruction),
                                         bolt_names_place(&names.data, access->address), .count = access->count});
    vector_keep_if(access, &profile->accesses, access->from.name && access->to.name);
}

static uint64_t or_zero(uint64_t address)
{
    return is_inside(address) ? address : 0;
}

static void add_branch(struct bolt_profile *profile, const struct trace *trace, uint64_t count, uint64_t misses)
{
    struct bolt_record record = {{NULL, or_zero(trace->source)},
                                 {NULL, or_zero(trace->target)},
                                 count,
                                 misses,
                                 is_inside(trace->target) ? or_zero(trace->end) : 0};
    struct bolt_record *last = profile->branches.count > 0 ? vector_last(&profile->branches) : NULL;
    if (last && misses == 0 && last->from.offset == record.from.offset && last->to.offset == record.to.offset &&
        last->run_end == record.run_end) /* in another calling context */
        last->count += count;
    else
        vector_push(&profile->branches, record);
}

void bolt_profile_preaggregate(struct bolt_profile *profile, const struct counts *counts)
{
    if (!counts->has_runs) {
        vector_each (hit, &counts->hits)
            vector_push(&profile->samples, (struct bolt_record){{NULL, hit->address}, .count = hit->count});
        return;
    }
    vector_each (trace, &counts->traces)
        add_branch(profile, trace, trace->count, 0);
    vector_each (miss, &counts->misses)
        add_branch(profile, miss, 0, miss->count);
}
