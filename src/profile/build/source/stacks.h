/* Inline stacks as frames, from debug info and from probes. */
#pragma once

#include "profile/build/study.h"
#include "profile/model/inline_sizes.h"

enum discriminator_use {
    DISCRIMINATORS_BASE,
    DISCRIMINATORS_WHOLE,
    DISCRIMINATORS_AS_PROBES, /* a location is the id of the probe that the discriminator names */
};

/* Appends the stack of a line in a scope, outermost first. The names are not interned. */
void source_stack_append(struct frames *frames, const struct source_function *function, uint32_t scope_index,
                         uint32_t line, uint32_t discriminator, enum discriminator_use use);
/* The same for the probe with this id in a node. A call that the compiler lost track of ends the context: then it
 * and all frames before it are dropped. */
void probe_stack_append(struct frames *frames, const struct probes *probes, uint32_t node, uint32_t id);
/* The sizes of the sampled functions and of all that is inlined in them. */
void stacks_measure(struct inline_sizes *sizes, const struct study *study);
