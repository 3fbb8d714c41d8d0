/* A function that ends in a tail call is gone from the stack. Where the sampled branches leave only one way, it can be
 * put back. */
#pragma once

#include "profile/build/study.h"

struct tail_calls {
    const struct study *study;
    struct ties jumps; /* the context is the function that a jump leaves, and `to` the one that it enters */
    struct table answers;
    struct arena arena;
};

struct tail_calls tail_calls_find(const struct study *study, unsigned worker);
/* Appends the addresses of the jumps that led from the call at `call` to the function that holds `address`. */
void tail_calls_append(struct tail_calls *tail_calls, struct frames *frames, uint64_t call, uint64_t address);
void tail_calls_free(struct tail_calls *tail_calls);
