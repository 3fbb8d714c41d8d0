#include "profile/build/execution.h"

struct run_check {
    const struct counts *counts;
    const struct program *program;
    bool *is_possible; /* for each trace */
};

/* This is where instructions get decoded, and only those that ran. */
static void check_runs(void *job, size_t index, unsigned worker)
{
    struct run_check *check = job;
    struct code_reader reader = code_reader(&check->program->code, worker);
    const struct trace *traces = check->counts->traces.items;
    size_t first = index * TRACES_PER_TASK, end = MIN(first + TRACES_PER_TASK, check->counts->traces.count);
    uint64_t reached = 0; /* by the runs from this target so far, which come shortest first */
    for (size_t i = first; i < end; i++) {
        if (i == first || traces[i].target != traces[i - 1].target)
            reached = traces[i].target;
        bool can_run = is_inside(traces[i].end) && program_can_run(check->program, &reader, reached, traces[i].end);
        reached = can_run ? traces[i].end : reached;
        /* A counts file's runs are taken as they are. */
        check->is_possible[i] = can_run || (traces[i].source == NO_ADDRESS && traces[i].target <= traces[i].end &&
                                            code_at(&reader, traces[i].end).length > 0);
    }
}

static void add_trace(struct execution *execution, struct flow *flow, const struct code *code,
                      const struct trace *trace, bool is_possible)
{
    if (!code_contains(code, trace->target))
        return;
    if (is_possible) {
        vector_push(&flow->runs, (struct tie){trace->run_context, trace->target, trace->end, trace->count});
        execution->possible_runs += trace->count;
    } else if (code_contains(code, trace->end)) {
        execution->impossible_runs += trace->count;
        if (trace->end == trace->source)
            return; /* the branch cannot have followed itself, so the CPU reported it twice */
    }
    if (code_contains(code, trace->source))
        vector_push(&flow->branches, (struct tie){trace->branch_context, trace->source, trace->target, trace->count});
    else if (trace->source != NO_ADDRESS)
        vector_push(&flow->branches, (struct tie){EMPTY_PATH, OUTSIDE, trace->target, trace->count});
}

/* Neighbours mostly differ only in their contexts, so few are left to sort. */
static void drop_contexts(struct ties *flat, const struct ties *ties)
{
    vector_each (tie, ties) {
        if (flat->count > 0 && vector_last(flat)->from == tie->from && vector_last(flat)->to == tie->to)
            vector_last(flat)->count += tie->count;
        else
            vector_push(flat, (struct tie){EMPTY_PATH, tie->from, tie->to, tie->count});
    }
}

struct execution execution_from_counts(const struct counts *counts, const struct program *program)
{
    struct execution execution = {0};
    struct flow *flow = &execution.by_context;
    AUTO_FREE bool *is_possible = memory_zeroed(counts->traces.count, sizeof *is_possible);
    struct run_check check = {counts, program, is_possible};
    parallel_each(program->workers, howmany(counts->traces.count, TRACES_PER_TASK), check_runs, &check);
    for (size_t i = 0; i < counts->traces.count; i++)
        add_trace(&execution, flow, &program->code, &counts->traces.items[i], is_possible[i]);
    vector_each (hit, &counts->hits)
        if (!counts->has_runs && code_contains(&program->code, hit->address))
            vector_push(&flow->runs, (struct tie){EMPTY_PATH, hit->address, hit->address, hit->count});
    drop_contexts(&execution.flat.runs, &flow->runs);
    drop_contexts(&execution.flat.branches, &flow->branches);
    if (!counts->has_contexts)
        flow_free(flow);
    flow_merge(flow);
    flow_merge(&execution.flat);
    return execution;
}

void execution_cover(struct coverage *coverage, const struct ties *runs, struct code_reader *reader)
{
    struct step {
        uint64_t address, rise; /* a fall wraps around */
    };
    AUTO_VECTOR VECTOR(struct step) steps = {0};
    vector_reserve(&steps, 2 * runs->count);
    vector_each (run, runs) {
        vector_push(&steps, (struct step){run->from, run->count});
        vector_push(&steps, (struct step){run->to + code_at(reader, run->to).length, -run->count});
    }
    vector_sort_by(&steps, address);
    coverage->count = 0;
    uint64_t count = 0;
    for (size_t i = 0; i + 1 < steps.count; i++) {
        count += steps.items[i].rise;
        if (count > 0 && steps.items[i].address < steps.items[i + 1].address)
            vector_push(coverage, (struct stretch){steps.items[i].address, steps.items[i + 1].address, count});
    }
}

struct coverage_sum coverage_within(const struct coverage *coverage, struct interval extent)
{
    struct coverage_sum sum = {0};
    for (size_t i = vector_count_up_to(coverage, end, extent.start);
         i < coverage->count && coverage->items[i].start < extent.end; i++) {
        const struct stretch *stretch = &coverage->items[i];
        uint64_t size = MIN(stretch->end, extent.end) - MAX(stretch->start, extent.start);
        sum.bytes_seen += size;
        sum.bytes_executed += size * stretch->count;
    }
    return sum;
}

void execution_free(struct execution *execution)
{
    flow_free(&execution->flat);
    flow_free(&execution->by_context);
}
