/* Profiles by calling context: a tree whose edges are calls. The root's children have no known caller. */
#pragma once

#include "base/paths.h"
#include "profile/model/sample_profile.h"
#include "profile/model/settings.h"

struct context_child {
    uint64_t order; /* LLVM's hash of the call; some of its rules depend on this order of siblings */
    struct context_node *node;
};

struct context_node {
    struct context_node *parent; /* NULL for the root, and for a node that has been merged away */
    const char *name;
    uint64_t guid;
    uint64_t location;                /* of the call, in the parent */
    struct function_profile *profile; /* NULL if nothing was counted in just this context */
    ARENA_LIST(struct context_child) children;
    struct context_node *successor; /* the node that took over its profile */
    bool is_chosen;                 /* for inlining */
    bool has_size;                  /* in a tree of sizes */
    uint32_t size;
};

struct context_nodes {
    VECTOR_FIELDS(struct context_node *);
};

/* Zeroed, it is empty. It must not move. */
struct context_tree {
    struct context_node root;
    struct table guids; /* by a name's pointer */
    struct arena arena;
};

uint64_t context_tree_guid(struct context_tree *tree, const char *name);
/* These add what is not there yet. */
struct context_node *context_tree_child(struct context_tree *tree, struct context_node *parent, uint64_t location,
                                        const char *name);
/* The location of the last frame is ignored. */
struct context_node *context_tree_at(struct context_tree *tree, const struct frame *frames, size_t count);
struct function_profile *context_tree_profile(struct context_tree *tree, struct context_node *node);

struct context_node *context_node_find_child(const struct context_node *parent, uint64_t location, uint64_t guid);
static inline bool context_node_is_top(const struct context_node *node)
{
    return node->parent && !node->parent->parent;
}

/* All but the root, callers before callees and level by level. */
struct context_nodes context_tree_list(const struct context_tree *tree);
/* Replaces `frames` with those that lead to `node`. */
void context_node_frames(const struct context_node *node, struct frames *frames);
/* Forgets the callers of `node`: it and all below it merge into its function's top-level context, which is returned. */
struct context_node *context_tree_promote(struct context_tree *tree, struct context_node *node);
/* Adds all of `other`, which is freed. */
void context_tree_absorb(struct context_tree *tree, struct context_tree *other);
/* Adds to the counts at the call of `callee` in its parent, as if so many calls had been seen. */
void context_tree_credit_call(struct context_tree *tree, struct context_node *callee, uint64_t count);
void context_tree_free(struct context_tree *tree);

/* Drops repeats of the runs of frames that recursion makes, and then the outermost frames. */
void frames_shorten(struct frames *callers, struct context_limits limits);
