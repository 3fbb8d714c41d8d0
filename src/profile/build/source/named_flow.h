/* Runs and branches by context, in the two forms that profiles are built from and counts files hold. */
#pragma once

#include "profile/build/study.h"

struct named_flow {
    struct flow flow;
    struct paths contexts;
    VECTOR(bool) was_inlined; /* by context, if they are source lines: whether the last function was inlined */
    struct names names;
};

/* Contexts are the addresses of the open calls, with recursion shortened. */
struct named_flow named_flow_by_address(const struct study *study, struct context_limits limits);
/* Contexts are source lines, inlined calls included, and end with the function that ran. Runs are split to suit. */
struct named_flow named_flow_by_line(const struct study *study);
void named_flow_free(struct named_flow *named);
