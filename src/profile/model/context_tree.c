#include "profile/model/context_tree.h"

#include "base/guid.h"
#include "base/sort.h"

struct guid_slot {
    const char *key;
    uint64_t guid;
};

uint64_t context_tree_guid(struct context_tree *tree, const char *name)
{
    struct guid_slot *slot = table_slot(&tree->guids, struct guid_slot, name);
    slot->guid = slot->guid ?: guid_of(name, strlen(name));
    return slot->guid;
}

static uint64_t order_of(uint64_t location, uint64_t guid)
{
    return guid + 33 * ((uint64_t)location_discriminator(location) << 32 | location_line(location));
}

struct context_node *context_node_find_child(const struct context_node *parent, uint64_t location, uint64_t guid)
{
    uint64_t order = order_of(location, guid);
    const struct context_child *child = vector_floor(&parent->children, order, order);
    return child && child->order == order ? child->node : NULL;
}

static void attach(struct context_tree *tree, struct context_node *parent, struct context_node *node)
{
    struct context_child child = {order_of(node->location, node->guid), node};
    node->parent = parent;
    arena_list_insert(&tree->arena, &parent->children, vector_count_up_to(&parent->children, order, child.order),
                      child);
}

struct context_node *context_tree_child(struct context_tree *tree, struct context_node *parent, uint64_t location,
                                        const char *name)
{
    uint64_t guid = context_tree_guid(tree, name);
    struct context_node *node = context_node_find_child(parent, location, guid);
    if (!node) {
        node = arena_copy(&tree->arena, &(struct context_node){.name = name, .guid = guid, .location = location},
                          sizeof *node);
        attach(tree, parent, node);
    }
    return node;
}

struct context_node *context_tree_at(struct context_tree *tree, const struct frame *frames, size_t count)
{
    struct context_node *node = &tree->root;
    for (size_t i = 0; i < count; i++)
        node = context_tree_child(tree, node, i > 0 ? frames[i - 1].location : 0, frames[i].name);
    return node;
}

struct function_profile *context_tree_profile(struct context_tree *tree, struct context_node *node)
{
    node->profile = node->profile ?: function_profile_new(&tree->arena, node->name);
    return node->profile;
}

struct context_nodes context_tree_list(const struct context_tree *tree)
{
    struct context_nodes nodes = {0};
    const struct context_node *node = &tree->root;
    for (size_t next = 0; node; node = next < nodes.count ? nodes.items[next++] : NULL)
        vector_each (child, &node->children)
            vector_push(&nodes, child->node);
    return nodes;
}

void context_node_frames(const struct context_node *node, struct frames *frames)
{
    frames->count = 0;
    for (uint64_t location = 0; node->parent; location = node->location, node = node->parent)
        vector_push(frames, (struct frame){node->name, location});
    frames_reverse(frames);
}

/* `node` is in no tree. Returns what stands for it under `parent`. Merging passes on the attributes in `kept`. */
static struct context_node *graft(struct context_tree *tree, struct context_node *parent, struct context_node *node,
                                  uint32_t kept)
{
    struct context_node *twin = context_node_find_child(parent, node->location, node->guid);
    if (!twin) {
        attach(tree, parent, node);
        return node;
    }
    if (twin->profile && node->profile) {
        function_profile_merge(&tree->arena, twin->profile, node->profile);
        twin->profile->attributes |= node->profile->attributes & kept;
    } else if (node->profile) {
        twin->profile = node->profile;
        twin->is_chosen = node->is_chosen;
        node->successor = twin;
    }
    node->parent = NULL;
    node->profile = NULL;
    vector_each (child, &node->children)
        graft(tree, twin, child->node, kept);
    return twin;
}

/* It leaves its parent first: under recursion, part of it merges into the very place where it was. */
struct context_node *context_tree_promote(struct context_tree *tree, struct context_node *node)
{
    size_t index = vector_count_up_to(&node->parent->children, order, order_of(node->location, node->guid)) - 1;
    arena_list_remove(&node->parent->children, index);
    node->location = 0;
    return graft(tree, &tree->root, node, ATTRIBUTE_SHOULD_INLINE);
}

void context_tree_absorb(struct context_tree *tree, struct context_tree *other)
{
    arena_adopt(&tree->arena, &other->arena);
    vector_each (child, &other->root.children)
        graft(tree, &tree->root, child->node, UINT32_MAX);
    context_tree_free(other);
}

void context_tree_credit_call(struct context_tree *tree, struct context_node *callee, uint64_t count)
{
    struct function_profile *caller = context_tree_profile(tree, callee->parent);
    struct body_record *record = function_profile_record(&tree->arena, caller, callee->location);
    body_record_add_call(&tree->arena, record, callee->name, count);
    record->count += count;
    caller->total += count;
}

void context_tree_free(struct context_tree *tree)
{
    table_free(&tree->guids);
    arena_free(&tree->arena);
}

/* `a b c b c d` becomes `a b c d` for a length of 2. */
static void drop_repeats(struct frames *frames, size_t length)
{
    size_t kept = length, matched = 0;
    for (size_t i = length; i < frames->count; i++) {
        matched = frame_equal(frames->items[i], frames->items[kept - length]) ? matched + 1 : 0;
        frames->items[kept++] = frames->items[i];
        if (matched == length) {
            kept -= length;
            matched = 0;
        }
    }
    frames->count = kept;
}

void frames_shorten(struct frames *callers, struct context_limits limits)
{
    for (size_t length = 1; length <= MIN(limits.longest_recursion, callers->count / 2); length++)
        drop_repeats(callers, length);
    frames_keep_last(callers, limits.depth);
}
