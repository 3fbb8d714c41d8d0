#include "profile/model/inline_sizes.h"

void inline_sizes_add(struct inline_sizes *sizes, const struct frames *stack, uint64_t size)
{
    struct context_node *node = &sizes->tree.root;
    for (size_t i = stack->count; i-- > 0;)
        node = context_tree_child(&sizes->tree, node, i + 1 < stack->count ? stack->items[i].location : 0,
                                  stack->items[i].name);
    node->size += (uint32_t)size;
    node->has_size = true;
}

uint64_t inline_sizes_guess(const struct inline_sizes *sizes, const struct context_node *node)
{
    const struct context_node *match = &sizes->tree.root;
    const struct context_node *longest = NULL;
    for (uint64_t location = 0; node->parent; location = node->location, node = node->parent) {
        const struct context_node *longer = context_node_find_child(match, location, node->guid);
        if (!longer)
            break;
        match = longer;
        longest = match->has_size ? match : longest;
    }
    /* It was only ever inlined along other ways, so any of those will do. */
    while (!longest && match->children.count > 0) {
        match = match->children.items[0].node;
        longest = match->has_size ? match : NULL;
    }
    return longest ? longest->size : 0;
}

void inline_sizes_free(struct inline_sizes *sizes)
{
    context_tree_free(&sizes->tree);
}
