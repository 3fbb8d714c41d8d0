/* Tarjan's algorithm finds the groups of functions that call each other, callees' groups first. Within a group the
 * heaviest calls that form no cycle (Kruskal's spanning tree) decide the order. */
#include "profile/model/call_order.h"

#include "base/sort.h"

#define FINISHED SIZE_MAX

struct vertex {
    size_t first_call, next_call;
    size_t visit, lowest; /* 0 until it is visited */
    size_t group, leader; /* the second is for the spanning tree's union-find */
    size_t callers_left;
    bool is_placed;
};

struct search {
    const struct weighted_calls *calls;
    struct vertex *vertices;
    bool *is_in_tree; /* for each call */
    struct u64_vector open, path, callees_first;
    size_t visits;
};

struct ranked_call {
    uint64_t lightness;
    size_t index;
};

static size_t leader_of(struct vertex *vertices, size_t function)
{
    while (vertices[function].leader != function)
        function = vertices[function].leader = vertices[vertices[function].leader].leader;
    return function;
}

static void place(struct u64_vector *order, struct vertex *vertices, size_t function)
{
    if (vertices[function].callers_left == 0 && !vertices[function].is_placed) {
        vertices[function].is_placed = true;
        vector_push(order, function);
    }
}

static void order_group(struct search *search, const struct u64_vector *members)
{
    struct vertex *vertices = search->vertices;
    const struct weighted_call *calls = search->calls->items;
    AUTO_VECTOR VECTOR(struct ranked_call) inner = {0};
    vector_each (member, members)
        for (size_t i = vertices[*member].first_call; i < vertices[*member + 1].first_call; i++)
            if (vertices[calls[i].callee].group == vertices[*member].group)
                vector_push(&inner, (struct ranked_call){~calls[i].weight, i});
    vector_sort_by(&inner, lightness);
    vector_each (ranked, &inner) {
        size_t caller = leader_of(vertices, calls[ranked->index].caller),
               callee = leader_of(vertices, calls[ranked->index].callee);
        vertices[caller].leader = callee;
        search->is_in_tree[ranked->index] = caller != callee;
        vertices[calls[ranked->index].callee].callers_left += caller != callee;
    }
    AUTO_VECTOR struct u64_vector order = {0};
    vector_each (ranked, &inner)
        place(&order, vertices, calls[ranked->index].caller);
    if (members->count == 1)
        place(&order, vertices, members->items[0]);
    for (size_t next = 0; next < order.count; next++) {
        for (size_t i = vertices[order.items[next]].first_call, end = vertices[order.items[next] + 1].first_call;
             i < end; i++) {
            if (search->is_in_tree[i]) {
                vertices[calls[i].callee].callers_left--;
                place(&order, vertices, calls[i].callee);
            }
        }
    }
    while (order.count > 0)
        vector_push(&search->callees_first, order.items[--order.count]);
}

static void enter(struct search *search, size_t function)
{
    search->vertices[function].visit = search->vertices[function].lowest = ++search->visits;
    vector_push(&search->open, function);
    vector_push(&search->path, function);
}

static void leave(struct search *search)
{
    size_t function = search->path.items[--search->path.count];
    struct vertex *vertex = &search->vertices[function];
    if (search->path.count > 0) {
        struct vertex *caller = &search->vertices[*vector_last(&search->path)];
        caller->lowest = MIN(caller->lowest, vertex->lowest);
    }
    if (vertex->lowest != vertex->visit)
        return;
    AUTO_VECTOR struct u64_vector members = {0};
    do {
        size_t member = search->open.items[--search->open.count];
        search->vertices[member].visit = FINISHED;
        search->vertices[member].group = function + 1;
        vector_push(&members, member);
    } while (*vector_last(&members) != function);
    order_group(search, &members);
}

static void search_from(struct search *search, size_t root)
{
    enter(search, root);
    while (search->path.count > 0) {
        struct vertex *vertex = &search->vertices[*vector_last(&search->path)];
        if (vertex->next_call == vertex[1].first_call) {
            leave(search);
            continue;
        }
        size_t callee = search->calls->items[vertex->next_call++].callee;
        if (search->vertices[callee].visit == 0)
            enter(search, callee);
        else
            vertex->lowest = MIN(vertex->lowest, search->vertices[callee].visit);
    }
}

struct u64_vector call_order(size_t function_count, const struct weighted_calls *calls)
{
    AUTO_FREE struct vertex *vertices = memory_zeroed(function_count + 1, sizeof *vertices);
    AUTO_FREE bool *is_in_tree = memory_zeroed(calls->count, sizeof *is_in_tree);
    for (size_t function = 0, call = 0; function <= function_count; function++) {
        while (call < calls->count && calls->items[call].caller < function)
            call++;
        vertices[function] = (struct vertex){call, call, .leader = function};
    }
    struct search search = {calls, vertices, .is_in_tree = is_in_tree};
    for (size_t function = 0; function < function_count; function++)
        if (vertices[function].visit == 0)
            search_from(&search, function);
    struct u64_vector order = {0};
    while (search.callees_first.count > 0)
        vector_push(&order, search.callees_first.items[--search.callees_first.count]);
    vector_free(&search.open);
    vector_free(&search.path);
    vector_free(&search.callees_first);
    return order;
}
