/* An interrupt lets the oldest instruction finish, so a sample falls on the one after the one that took the time. The
 * target of a branch also gets the time that a misprediction loses. The figures were fitted to branch-stack profiles of
 * the programs in bench/gains.py; halving or doubling any of them changes little. */
#include "profile/build/blocks/block_time.h"

#include <math.h>

/* The share of samples that falls on an instruction, and how far that can be relied on. */
struct exposure {
    double cost, weight;
};

static struct exposure exposure_of(const struct block *block, const struct step *step)
{
    static const struct exposure plain = {1, 1}, after_jump = {3, 0.5}, after_branch_not_taken = {1, 0.25},
                                 after_memory = {2, 0.4}, after_slow = {15, 0.1};
    if (step->address == block->start)
        return block->is_target ? after_jump : after_branch_not_taken;
    struct instruction before = step[-1].instruction;
    if (instruction_is_call(before.kind))
        return after_jump;
    return before.traits & INSTRUCTION_IS_SLOW       ? after_slow
           : before.traits & INSTRUCTION_USES_MEMORY ? after_memory
                                                     : plain;
}

struct quantity block_time_measure(const struct graph *graph, const struct block *block, const struct counts *counts,
                                   size_t *next_hit)
{
    struct quantity time = {0};
    block_each_step (step, graph, block) {
        struct exposure exposure = exposure_of(block, step);
        uint64_t end = step->address + step->instruction.length;
        for (; *next_hit < counts->hits.count && counts->hits.items[*next_hit].address < end; ++*next_hit)
            time.samples += exposure.weight * (double)counts->hits.items[*next_hit].count;
        time.cost += exposure.weight * exposure.cost;
    }
    time.trust = 1.5 * sqrt(time.cost); /* errors partly cancel in a long block */
    time.value = (time.samples + 0.1) / time.cost;
    return time;
}
