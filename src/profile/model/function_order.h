/* An order of functions in which hot ones are together, and callers are near their callees. */
#pragma once

#include "profile/model/call_order.h"

struct placed_function {
    uint64_t size, heat;
};

struct placed_functions {
    VECTOR_FIELDS(struct placed_function);
};

/* The indexes of all the functions. */
struct u64_vector function_order(const struct placed_functions *functions, const struct weighted_calls *calls);
