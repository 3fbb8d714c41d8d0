#include "profile/build/fit.h"

struct moved_source {
    uint64_t key, jump;
};

/* Hardware makes a few odd entries, so it takes several places, or most of the samples, to prove a misfit. */
enum { FEW_PLACES = 4 };

struct verdict {
    uint64_t total, misfits, misfit_places;
};

struct fused_search {
    const struct counts *counts;
    const struct code *code;
    uint8_t *distances; /* for each trace, from its source to the real one */
};

static void find_fused(void *job, size_t index, unsigned worker)
{
    struct fused_search *search = job;
    struct code_reader reader = code_reader(search->code, worker);
    for (size_t i = index * TRACES_PER_TASK; i < MIN((index + 1) * TRACES_PER_TASK, search->counts->traces.count);
         i++) {
        const struct trace *trace = &search->counts->traces.items[i];
        struct instruction source = code_at(&reader, trace->source);
        if (source.length == 0 || source.kind != INSTRUCTION_PLAIN)
            continue;
        struct instruction next = code_decode(&reader, trace->source + source.length);
        if (next.kind == INSTRUCTION_CONDITIONAL && next.target == trace->target)
            search->distances[i] = source.length;
    }
}

static void move_sources(struct traces *traces, const struct table *moved)
{
    vector_each (trace, traces) {
        const struct moved_source *source = table_find(moved, struct moved_source, trace->source);
        const struct moved_source *end = table_find(moved, struct moved_source, trace->end);
        trace->source = source ? source->jump : trace->source;
        trace->end = end ? end->jump : trace->end;
    }
}

void fit_mend_fused_branches(struct counts *counts, const struct program *program)
{
    AUTO_FREE uint8_t *distances = memory_zeroed(counts->traces.count, sizeof *distances);
    parallel_each(program->workers, howmany(counts->traces.count, TRACES_PER_TASK), find_fused,
                  &(struct fused_search){counts, &program->code, distances});
    CLEANUP(table_free) struct table moved = {0};
    for (size_t i = 0; i < counts->traces.count; i++) {
        uint64_t source = counts->traces.items[i].source;
        if (distances[i] > 0)
            table_slot(&moved, struct moved_source, source)->jump = source + distances[i];
    }
    if (moved.count == 0)
        return;
    move_sources(&counts->traces, &moved);
    move_sources(&counts->misses, &moved);
    counts_merge(counts);
}

static void judge(struct verdict *verdict, bool fits, uint64_t count)
{
    verdict->total += count;
    verdict->misfits += fits ? 0 : count;
    verdict->misfit_places += !fits;
}

/* A branch that leaves the binary may be an interrupt, which can come at any instruction. */
static struct verdict judge_branches(const struct counts *counts, const struct program *program)
{
    struct code_reader reader = code_reader(&program->code, 0);
    struct verdict verdict = {0};
    vector_each (trace, &counts->traces) {
        if (!is_inside(trace->target) || !code_contains(&program->code, trace->source))
            continue;
        struct instruction source = code_decode(&reader, trace->source);
        judge(&verdict,
              instruction_is_direct(source.kind) ? source.target == trace->target : instruction_is_branch(source.kind),
              trace->count);
    }
    return verdict;
}

static struct verdict judge_hits(const struct counts *counts, const struct program *program)
{
    struct code_reader reader = code_reader(&program->code, 0);
    struct verdict verdict = {0};
    struct interval function = {0};
    uint64_t instruction = 0;
    vector_each (hit, &counts->hits) {
        if (hit->address >= function.end) {
            function = program_symbol_extent(program, hit->address);
            instruction = function.start;
        }
        for (uint8_t length; instruction < hit->address && (length = code_at(&reader, instruction).length);)
            instruction += length;
        /* If it is not reached, there is no symbol to start from, or there is data among the code. */
        if (instruction >= hit->address && code_at(&reader, instruction).length > 0)
            judge(&verdict, instruction == hit->address, hit->count);
    }
    return verdict;
}

struct error *fit_failure(const struct program *program, uint64_t misfits, uint64_t total, const char *evidence)
{
    struct error *error = error_new(program->binary.path, "is not the build that was recorded: %s of the %s",
                                    text_percent(misfits, total).text, evidence);
    return error_hint(error, "give pgen the binary that ran, or record this one; -Wl,--build-id and `perf record "
                             "--buildid-mmap` make the check exact");
}

struct error *fit_check(const struct counts *counts, const struct program *program)
{
    if (counts->traces.count > 0) {
        struct verdict branches = judge_branches(counts, program);
        bool is_excusable = branches.misfit_places < FEW_PLACES || binary_is_patched(&program->binary);
        if (branches.misfits > branches.total / (is_excusable ? 2 : 20))
            return fit_failure(program, branches.misfits, branches.total, "branches do not fit its code");
        return NULL;
    }
    struct verdict hits = judge_hits(counts, program);
    if (hits.misfit_places >= FEW_PLACES && hits.misfits > hits.total / 4)
        return fit_failure(program, hits.misfits, hits.total, "samples are in the middle of its instructions");
    return NULL;
}
