/* How many bytes a function came to in each place where it was inlined, and on its own. */
#pragma once

#include "profile/model/context_tree.h"

/* A tree that grows from callees to callers, and has sizes for profiles. Zeroed, it is empty. */
struct inline_sizes {
    struct context_tree tree;
};

/* The last frame is the function that the bytes came from. */
void inline_sizes_add(struct inline_sizes *sizes, const struct frames *stack, uint64_t size);
/* The best guess at the size of `node` if it were inlined: that of the most similar copy. */
uint64_t inline_sizes_guess(const struct inline_sizes *sizes, const struct context_node *node);
void inline_sizes_free(struct inline_sizes *sizes);
