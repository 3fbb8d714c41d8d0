/* An order of functions with callers first, as far as recursion allows. */
#pragma once

#include "base/vector.h"

struct weighted_call {
    uint64_t caller, callee, weight;
};

struct weighted_calls {
    VECTOR_FIELDS(struct weighted_call); /* by caller, then callee; each pair once */
};

/* Functions are numbered from 0. Where the calls leave a choice, it is made as LLVM makes it. */
struct u64_vector call_order(size_t function_count, const struct weighted_calls *calls);
