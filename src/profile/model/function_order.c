/* Call-chain clustering, after Ottoni and Maher, "Optimizing function placement for large-scale data-center
 * applications" (CGO 2017): hottest first, each function's cluster goes behind that of its main caller. */
#include "profile/model/function_order.h"

#include "base/sort.h"

enum { LARGEST_CLUSTER = 2 << 20, MOST_DILUTION = 8, LEAST_SHARE_OF_CALLS = 10 };

struct member {
    uint64_t main_caller, main_calls, all_calls;
    uint64_t leader;     /* an earlier member of its cluster, or itself */
    uint64_t next, last; /* `last`, the size and the heat are the cluster's, in its first member */
    uint64_t size, heat;
};

struct ranked {
    double merit;
    uint64_t index;
};

static int compare_ranked(const void *left, const void *right)
{
    const struct ranked *a = left, *b = right;
    return COMPARE(b->merit, a->merit) ?: COMPARE(a->index, b->index);
}

static uint64_t first_of(struct member *members, uint64_t index)
{
    while (members[index].leader != index)
        index = members[index].leader = members[members[index].leader].leader;
    return index;
}

static double density_of(uint64_t heat, uint64_t size)
{
    return (double)heat / (double)MAX(size, 1);
}

static void join_caller(struct member *members, uint64_t callee)
{
    if (members[callee].main_calls <= members[callee].all_calls / LEAST_SHARE_OF_CALLS)
        return;
    uint64_t front_index = first_of(members, members[callee].main_caller), back_index = first_of(members, callee);
    struct member *front = &members[front_index], *back = &members[back_index];
    uint64_t size = front->size + back->size, heat = front->heat + back->heat;
    if (front == back || size > LARGEST_CLUSTER ||
        density_of(heat, size) * (double)MOST_DILUTION < density_of(front->heat, front->size))
        return;
    members[front->last].next = back_index;
    back->leader = front_index;
    front->last = back->last;
    front->size = size;
    front->heat = heat;
}

struct u64_vector function_order(const struct placed_functions *functions, const struct weighted_calls *calls)
{
    AUTO_FREE struct member *members = memory_zeroed(functions->count, sizeof *members);
    AUTO_VECTOR VECTOR(struct ranked) ranking = {0};
    for (uint64_t i = 0; i < functions->count; i++) {
        members[i] = (struct member){
            .leader = i, .next = i, .last = i, .size = functions->items[i].size, .heat = functions->items[i].heat};
        vector_push(&ranking, (struct ranked){density_of(members[i].heat, members[i].size), i});
    }
    vector_each (call, calls) {
        struct member *callee = &members[call->callee];
        callee->all_calls += call->weight;
        callee->main_caller = call->weight > callee->main_calls ? call->caller : callee->main_caller;
        callee->main_calls = MAX(callee->main_calls, call->weight);
    }
    vector_sort(&ranking, compare_ranked);
    vector_each (ranked, &ranking)
        join_caller(members, ranked->index);

    vector_keep_if(ranked, &ranking, members[ranked->index].leader == ranked->index);
    vector_each (ranked, &ranking)
        ranked->merit = density_of(members[ranked->index].heat, members[ranked->index].size);
    vector_sort(&ranking, compare_ranked);
    struct u64_vector order = {0};
    vector_each (cluster, &ranking) {
        vector_push(&order, cluster->index);
        while (*vector_last(&order) != members[cluster->index].last)
            vector_push(&order, members[*vector_last(&order)].next);
    }
    return order;
}
