#include "profile/build/execution.h"

struct run_check {
    const struct counts *counts;
    const struct program *program;
    bool *is_possible; /* for each trace */
};

bool execution_can_run(const struct program *program, struct code_reader *reader, uint64_t from, uint64_t to)
{
    /* The kernel turns calls and jumps into no-ops as it boots, so there only leaving the function is impossible. */
    bool is_patched = binary_is_patched(&program->binary);
    if (is_patched && to >= program_symbol_extent(program, from).end)
        return false;
    while (from < to) {
        struct instruction instruction = code_at(reader, from);
        bool leaves = instruction_is_call(instruction.kind) || instruction.kind == INSTRUCTION_JUMP ||
                      instruction.kind == INSTRUCTION_RETURN;
        if (instruction.length == 0 || (leaves && !is_patched))
            return false;
        from += instruction.length;
    }
    return from == to && code_at(reader, to).length > 0;
}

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
        check->is_possible[i] =
            is_inside(traces[i].end) && execution_can_run(check->program, &reader, reached, traces[i].end);
        reached = check->is_possible[i] ? traces[i].end : reached;
    }
}

void ties_merge(struct ties *ties)
{
    vector_sort_by(ties, to);
    vector_sort_by(ties, from);
    size_t kept = 0;
    vector_each (tie, ties) {
        if (kept > 0 && ties->items[kept - 1].from == tie->from && ties->items[kept - 1].to == tie->to)
            ties->items[kept - 1].count += tie->count;
        else
            ties->items[kept++] = *tie;
    }
    ties->count = kept;
}

static void add_trace(struct execution *execution, const struct code *code, const struct trace *trace, bool is_possible)
{
    if (!code_contains(code, trace->target))
        return;
    if (is_possible) {
        vector_push(&execution->runs, (struct tie){trace->target, trace->end, trace->count});
        execution->possible_runs += trace->count;
    } else if (code_contains(code, trace->end)) {
        execution->impossible_runs += trace->count;
        if (trace->end == trace->source)
            return; /* the branch cannot have followed itself, so the CPU reported it twice */
    }
    if (trace->source != NO_ADDRESS)
        vector_push(&execution->branches, (struct tie){code_contains(code, trace->source) ? trace->source : OUTSIDE,
                                                       trace->target, trace->count});
}

struct execution execution_from_counts(const struct counts *counts, const struct program *program)
{
    struct execution execution = {0};
    AUTO_FREE bool *is_possible = memory_zeroed(counts->traces.count, sizeof *is_possible);
    struct run_check check = {counts, program, is_possible};
    parallel_each(program->workers, howmany(counts->traces.count, TRACES_PER_TASK), check_runs, &check);
    for (size_t i = 0; i < counts->traces.count; i++)
        add_trace(&execution, &program->code, &counts->traces.items[i], is_possible[i]);
    vector_each (hit, &counts->hits)
        if (!counts->has_runs && code_contains(&program->code, hit->address))
            vector_push(&execution.runs, (struct tie){hit->address, hit->address, hit->count});
    ties_merge(&execution.runs);
    ties_merge(&execution.branches);
    return execution;
}

struct coverage execution_coverage(const struct execution *execution, const struct program *program)
{
    struct step {
        uint64_t address, rise; /* a fall wraps around */
    };
    AUTO_VECTOR VECTOR(struct step) steps = {0};
    struct code_reader reader = code_reader(&program->code, 0);
    vector_each (run, &execution->runs) {
        vector_push(&steps, (struct step){run->from, run->count});
        vector_push(&steps, (struct step){run->to + code_at(&reader, run->to).length, -run->count});
    }
    vector_sort_by(&steps, address);
    struct coverage coverage = {0};
    uint64_t count = 0;
    for (size_t i = 0; i + 1 < steps.count; i++) {
        count += steps.items[i].rise;
        if (count > 0 && steps.items[i].address < steps.items[i + 1].address)
            vector_push(&coverage, (struct stretch){steps.items[i].address, steps.items[i + 1].address, count});
    }
    return coverage;
}

void execution_free(struct execution *execution)
{
    vector_free(&execution->runs);
    vector_free(&execution->branches);
}
