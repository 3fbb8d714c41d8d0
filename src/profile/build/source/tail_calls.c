#include "profile/build/source/tail_calls.h"

#define NO_FUNCTION UINT32_MAX
#define NO_JUMP SIZE_MAX

struct answer {
    struct question {
        uint64_t call, function;
    } key;
    ARENA_LIST(uint64_t) jumps; /* addresses, the last first */
    bool is_known;
};

/* How a search reached a function. */
struct arrival {
    uint64_t key;
    size_t jump, depth;
    bool is_reached;
};

static uint64_t function_at(const struct study *study, uint64_t address)
{
    const struct catalog_piece *piece = vector_covering(&study->catalog.pieces, address);
    return piece ? piece->function : NO_FUNCTION;
}

struct tail_calls tail_calls_find(const struct study *study, unsigned worker)
{
    struct flow found = {0};
    struct code_reader reader = code_reader(&study->program->code, worker);
    vector_each (branch, &study->execution.flat.branches) {
        enum instruction_kind kind = code_at(&reader, branch->from).kind;
        if (kind != INSTRUCTION_JUMP && kind != INSTRUCTION_INDIRECT_JUMP)
            continue;
        uint64_t from = function_at(study, branch->from), to = function_at(study, branch->to);
        if (from != to && from != NO_FUNCTION && to != NO_FUNCTION)
            vector_push(&found.branches, (struct tie){from, branch->from, to, 1});
    }
    flow_merge(&found);
    return (struct tail_calls){.study = study, .jumps = found.branches};
}

static void reach(struct table *arrivals, struct u64_vector *queue, struct arrival arrival)
{
    struct arrival *slot = table_slot(arrivals, struct arrival, arrival.key);
    if (!slot->is_reached) {
        *slot = arrival;
        vector_push(queue, arrival.key);
    }
}

/* A breadth-first search from the call's targets, which may not use one jump, or else start at one function. */
static bool search(const struct tail_calls *tail_calls, struct question question, size_t banned_jump,
                   uint64_t banned_start, struct table *arrivals)
{
    const struct ties *branches = &tail_calls->study->execution.flat.branches, *jumps = &tail_calls->jumps;
    AUTO_VECTOR struct u64_vector queue = {0};
    table_clear(arrivals);
    for (size_t i = vector_count_up_to(branches, from, question.call - 1);
         i < branches->count && branches->items[i].from == question.call; i++) {
        uint64_t start = function_at(tail_calls->study, branches->items[i].to);
        if (start != banned_start && start != NO_FUNCTION)
            reach(arrivals, &queue, (struct arrival){start, NO_JUMP, 0, true});
    }
    for (size_t next = 0; next < queue.count; next++) {
        uint64_t function = queue.items[next];
        size_t depth = table_slot(arrivals, struct arrival, function)->depth;
        if (function == question.function)
            return true;
        for (size_t i = vector_count_up_to(jumps, context, function) - 1;
             i != SIZE_MAX && jumps->items[i].context == function; i--)
            if (i != banned_jump && depth < tail_calls->study->settings->tail_call_depth)
                reach(arrivals, &queue, (struct arrival){jumps->items[i].to, i, depth + 1, true});
    }
    return false;
}

/* A way is the only one if there is none once any one of its steps is taken away. */
static void find_only_way(struct tail_calls *tail_calls, struct answer *answer)
{
    CLEANUP(table_free) struct table way = {0}, other = {0};
    if (!search(tail_calls, answer->key, NO_JUMP, NO_FUNCTION, &way))
        return;
    for (uint64_t function = answer->key.function;;) {
        size_t jump = table_slot(&way, struct arrival, function)->jump;
        if (search(tail_calls, answer->key, jump, jump == NO_JUMP ? function : NO_FUNCTION, &other)) {
            answer->jumps.count = 0;
            return;
        }
        if (jump == NO_JUMP)
            return;
        arena_list_insert(&tail_calls->arena, &answer->jumps, answer->jumps.count, tail_calls->jumps.items[jump].from);
        function = tail_calls->jumps.items[jump].context;
    }
}

void tail_calls_append(struct tail_calls *tail_calls, struct frames *frames, uint64_t call, uint64_t address)
{
    if (tail_calls->jumps.count == 0)
        return;
    struct answer *answer =
        table_slot(&tail_calls->answers, struct answer, {call, function_at(tail_calls->study, address)});
    if (!answer->is_known)
        find_only_way(tail_calls, answer);
    answer->is_known = true;
    for (size_t i = answer->jumps.count; i-- > 0;)
        vector_push(frames, (struct frame){NULL, answer->jumps.items[i]});
}

void tail_calls_free(struct tail_calls *tail_calls)
{
    vector_free(&tail_calls->jumps);
    table_free(&tail_calls->answers);
    arena_free(&tail_calls->arena);
}
