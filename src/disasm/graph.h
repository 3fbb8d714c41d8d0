/* The control-flow graph of one stretch of code: a function, or a part that the compiler split off. */
#pragma once

#include "base/interval.h"
#include "disasm/code.h"

/* A block starts at an entry, a landing pad or the target of a branch, or after a jump, return or trap.
 * Calls do not end one. */
struct block {
    uint64_t start, end;
    uint32_t first_step, step_count;
    uint32_t first_target, target_count; /* where its last instruction jumps to, here or elsewhere */
    bool is_target;                      /* it would start a block even if the one before did not end */
    bool is_only_case;                   /* a target that only a jump table names */
    bool is_entry, is_landing_pad;
};

/* An indirect jump, and what is known about it. */
struct indirect_jump {
    uint64_t address;
    struct jump_source source;
};

struct graph {
    VECTOR(struct step) steps;   /* by address; they stop short at bytes that are no instruction */
    VECTOR(struct block) blocks; /* by address, covering the steps */
    struct u64_vector targets;   /* each block's are sorted, and differ */
    VECTOR(struct indirect_jump) indirect_jumps;
    struct intervals cold_parts; /* those that it leads to */
};

/* What the instructions alone do not say. */
struct graph_request {
    struct interval extent;
    const struct intervals *cold_parts; /* all in the binary, by address; may be NULL */
    struct u64_vector entries, landing_pads, seen_targets;
};

void graph_build(struct graph *graph, struct code_reader *reader, const struct graph_request *request);
void graph_free(struct graph *graph);

/* The instruction that starts at `address`, or NULL. */
static inline const struct step *graph_step_at(const struct graph *graph, uint64_t address)
{
    const struct step *step = vector_floor(&graph->steps, address, address);
    return step && step->address == address ? step : NULL;
}

static inline const struct step *block_exit(const struct graph *graph, const struct block *block)
{
    return &graph->steps.items[block->first_step + block->step_count - 1];
}

static inline bool block_falls_through(const struct graph *graph, const struct block *block)
{
    enum instruction_kind kind = block_exit(graph, block)->instruction.kind;
    return !instruction_ends_block(kind) || kind == INSTRUCTION_CONDITIONAL;
}

#define block_each_step(step, graph, block) \
    for (const struct step *step = (graph)->steps.items + (block)->first_step; step <= block_exit(graph, block); step++)
