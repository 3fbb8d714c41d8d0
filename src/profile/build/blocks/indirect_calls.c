#include "profile/build/blocks/indirect_calls.h"

static void add_sighting(struct ties *sightings, const struct routines *routines, uint64_t within_call,
                         const struct trace *trace)
{
    const struct routine *caller = vector_covering(routines, within_call);
    const struct routine *callee = vector_covering(routines, trace->target);
    const struct step *call = caller ? vector_floor(&caller->graph.steps, address, within_call) : NULL;
    if (call && callee && call->instruction.kind == INSTRUCTION_INDIRECT_CALL)
        vector_push(sightings, (struct tie){EMPTY_PATH, call->address, callee->start, trace->count});
}

static uint64_t share(uint64_t amount, uint64_t part, uint64_t whole)
{
    return (uint64_t)((unsigned __int128)amount * part / whole);
}

/* The sum of the counts from `first` on that agree with it in `member`. */
#define sum_of_group(ties, first, member) \
    ({ \
        uint64_t sum_ = 0; \
        for (const struct tie *tie_ = first; tie_ <= vector_last(ties) && tie_->member == (first)->member; tie_++) \
            sum_ += tie_->count; \
        sum_; \
    })

/* A sighting tells of time spent, not of calls made. So each callee's entries are shared out by its time. */
static void turn_into_calls(struct ties *sightings, const struct ties *entries)
{
    vector_sort_by(sightings, from, to);
    vector_add_up_equals(sightings, count);
    uint64_t total = 0;
    vector_each (call, sightings) {
        total = call == sightings->items || call[-1].to != call->to ? sum_of_group(sightings, call, to) : total;
        const struct tie *entry = vector_floor(entries, to, call->to);
        call->count = entry && entry->to == call->to && total > 0 ? share(entry->count, call->count, total) : 0;
    }
}

void indirect_calls_add(struct flow *flow, const struct routines *routines, const struct counts *counts)
{
    AUTO_VECTOR struct ties calls = {0};
    vector_each (caller, &counts->callers)
        add_sighting(&calls, routines, caller->source - 1, caller);
    vector_each (branch, &counts->traces)
        add_sighting(&calls, routines, branch->source, branch);
    struct ties entries = {flow->branches.items, vector_count_up_to(&flow->branches, from, OUTSIDE), 0};
    turn_into_calls(&calls, &entries);

    vector_sort_by(&calls, from);
    uint64_t total = 0;
    vector_each (call, &calls) {
        total = call == calls.items || call[-1].from != call->from ? sum_of_group(&calls, call, from) : total;
        const struct tie *run = vector_floor(&flow->runs, from, call->from);
        uint64_t most = run && run->to >= call->from ? run->count : 0;
        call->count = total > most ? share(most, call->count, total) : call->count;
        if (call->count > 0)
            vector_floor(&entries, to, call->to)->count -= call->count;
    }
    vector_append(&flow->branches, calls.items, calls.count);
    vector_keep_if(branch, &flow->branches, branch->count > 0);
    flow_merge(flow);
}
