#include "profile/build/machine/symbol_order.h"

#include "profile/model/function_order.h"

struct string_vector symbol_order_build(const struct traffic *traffic)
{
    const struct routines *routines = &traffic->routines;
    AUTO_VECTOR struct placed_functions functions = {0};
    for (size_t i = 0; i < routines->count; i++)
        vector_push(&functions, (struct placed_function){routines->items[i].size, traffic->loads[i].executed_bytes});
    AUTO_VECTOR struct weighted_calls calls = {0};
    vector_each (transfer, &traffic->transfers) {
        const struct routine *caller = vector_covering(routines, transfer->from);
        const struct routine *callee = vector_covering(routines, transfer->to);
        if (caller && callee && caller != callee && transfer->to == callee->start)
            vector_push(&calls, (struct weighted_call){(uint64_t)(caller - routines->items),
                                                       (uint64_t)(callee - routines->items), transfer->count});
    }
    vector_sort_by(&calls, callee, caller);
    vector_add_up_equals(&calls, weight);

    AUTO_VECTOR struct u64_vector order = function_order(&functions, &calls);
    CLEANUP(names_free) struct names listed = {0};
    struct string_vector names = {0};
    vector_each (index, &order) {
        const struct symbol *symbol = routines->items[*index].symbol;
        if (symbol && names_add(&listed, symbol->name, strlen(symbol->name)) == names.count)
            vector_push(&names, symbol->name);
    }
    return names;
}
