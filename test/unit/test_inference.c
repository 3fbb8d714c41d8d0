/* Execution counts from plain samples, on small programs whose true counts are known. */
#include <elf.h>
#include <math.h>

#include "profile/build/blocks/block_time.h"
#include "profile/build/blocks/inference.h"
#include "support/check.h"

enum { AT = 0x1000, INC = 0xc0ff, JE = 0x74, JMP = 0xeb, CALL = 0xe8, RET = 0xc3 };

struct model {
    struct buffer code;
    struct u64_vector starts; /* of functions */
    struct program program;
    struct routines routines;
    struct counts counts;
    struct flow flow;
};

static uint64_t here(const struct model *model)
{
    return AT + model->code.count;
}

static uint64_t begin_function(struct model *model)
{
    vector_push(&model->starts, here(model));
    return here(model);
}

/* So many two-byte instructions. Returns the first one's address. */
static uint64_t work(struct model *model, unsigned count)
{
    uint64_t start = here(model);
    while (count-- > 0)
        buffer_u16(&model->code, INC);
    return start;
}

static void branch(struct model *model, uint8_t opcode, int64_t distance)
{
    buffer_byte(&model->code, opcode);
    buffer_bytes(&model->code, &distance, opcode == CALL ? 4 : opcode == RET ? 0 : 1);
}

/* if (...) { arm } else { arm }; returns the first arm. The second follows it after a jump. */
static uint64_t diamond(struct model *model, unsigned arm)
{
    work(model, 4);
    branch(model, JE, 2 * arm + 2);
    uint64_t first = work(model, arm);
    branch(model, JMP, 2 * (int64_t)arm);
    work(model, arm);
    return first;
}

static void link_model(struct model *model)
{
    model->program.workers = &one_worker;
    assert_true(code_open(&model->program.code, EM_X86_64, &one_worker));
    code_add_region(&model->program.code, AT, buffer_contents(&model->code));
    struct code_reader reader = code_reader(&model->program.code, 0);
    vector_each (start, &model->starts) {
        struct routine routine = {*start, start == vector_last(&model->starts) ? here(model) : start[1]};
        graph_build(&routine.graph, &reader, &(struct graph_request){{routine.start, routine.end}});
        vector_push(&model->routines, routine);
    }
}

/* Gives the block at `address` the samples that `runs` runs make. Call it in order of address. */
static void sample(struct model *model, uint64_t address, double runs)
{
    const struct graph *graph = &vector_covering(&model->routines, address)->graph;
    const struct block *block = vector_covering(&graph->blocks, address);
    double cost = block_time_measure(graph, block, &(struct counts){0}, &(size_t){0}).cost;
    vector_push(&model->counts.hits, (struct hit){block->start + 2, (uint64_t)lround(runs * cost), 0});
}

static double runs_at(struct model *model, uint64_t address)
{
    if (flow_is_empty(&model->flow))
        model->flow = inference_run(&model->routines, &model->counts, &model->program);
    const struct tie *run = vector_floor(&model->flow.runs, from, address);
    return run && run->to >= address ? (double)run->count / 32 : 0;
}

static double calls(const struct model *model, uint64_t from, uint64_t to)
{
    vector_each (branch, &model->flow.branches)
        if (branch->from == from && branch->to == to)
            return (double)branch->count / 32;
    return 0;
}

static void free_model(struct model *model)
{
    code_close(&model->program.code);
    routines_free(&model->routines);
    counts_free(&model->counts);
    flow_free(&model->flow);
    vector_free(&model->code);
    vector_free(&model->starts);
}

#define assert_near(value, expected, tolerance) assert_float_equal(value, expected, (expected) * (tolerance))

TEST(true_counts_come_back_whatever_the_lengths_of_the_blocks)
{
    CLEANUP(free_model) struct model model = {0};
    uint64_t entry = begin_function(&model), arm = diamond(&model, 20), loop = work(&model, 2);
    branch(&model, JE, -6);
    uint64_t last = work(&model, 9);
    branch(&model, RET, 0);
    link_model(&model);
    const uint64_t truth[][2] = {{entry, 100}, {arm, 90}, {arm + 42, 10}, {loop, 5000}, {last, 100}};
    for (size_t i = 0; i < COUNT_OF(truth); i++)
        sample(&model, truth[i][0], (double)truth[i][1]);
    for (size_t i = 0; i < COUNT_OF(truth); i++)
        assert_near(runs_at(&model, truth[i][0]), (double)truth[i][1], 0.05);
    assert_near(calls(&model, OUTSIDE, entry), 100, 0.05);
}

TEST(a_block_on_the_only_path_is_hot_without_samples_and_one_that_stalls_is_no_hotter)
{
    CLEANUP(free_model) struct model model = {0};
    begin_function(&model);
    uint64_t arms[9];
    for (size_t i = 0; i < COUNT_OF(arms); i++)
        arms[i] = diamond(&model, 6);
    branch(&model, RET, 0);
    link_model(&model);
    for (size_t i = 0; i < COUNT_OF(arms); i++) {
        sample(&model, arms[i] - 2, i == 2 ? 0 : i == 6 ? 2000 : 100);
        sample(&model, arms[i], 100);
    }
    assert_near(runs_at(&model, arms[2] - 2), 100, 0.15);
    assert_near(runs_at(&model, arms[6] - 2), 100, 0.15);
    assert_true(runs_at(&model, arms[4] + 14) < 1);
}

TEST(calls_carry_counts_and_what_they_leave_comes_from_outside)
{
    CLEANUP(free_model) struct model model = {0};
    uint64_t direct = begin_function(&model), sites[2];
    work(&model, 10);
    branch(&model, RET, 0);
    uint64_t shared = begin_function(&model);
    work(&model, 30);
    branch(&model, RET, 0);
    uint64_t caller = begin_function(&model);
    work(&model, 30);
    for (size_t i = 0; i < 2; i++) {
        sites[i] = here(&model);
        branch(&model, CALL, (int64_t)((i == 0 ? direct : shared) - here(&model) - 5));
    }
    branch(&model, RET, 0);
    link_model(&model);
    sample(&model, direct, 50);
    sample(&model, shared, 10000);
    sample(&model, caller, 100);
    assert_near(runs_at(&model, direct), runs_at(&model, caller), 0.05);
    assert_near(calls(&model, sites[0], direct), 100, 0.4);
    assert_near(calls(&model, sites[1], shared), 100, 0.4);
    assert_near(calls(&model, OUTSIDE, shared), 9900, 0.5);
}

TEST(call_chains_tell_where_an_indirect_call_leads)
{
    CLEANUP(free_model) struct model model = {0};
    uint64_t callees[2];
    for (unsigned i = 0; i < 2; i++) {
        callees[i] = begin_function(&model);
        work(&model, i == 0 ? 5 : 50); /* so the rarer one takes more time */
        branch(&model, RET, 0);
    }
    uint64_t caller = begin_function(&model), site = work(&model, 10) + 20;
    buffer_u16(&model.code, 0xd0ff); /* call *%rax */
    branch(&model, RET, 0);
    link_model(&model);
    sample(&model, callees[0], 80);
    sample(&model, callees[1], 20);
    sample(&model, caller, 100);
    for (size_t i = 0; i < 2; i++)
        vector_push(&model.counts.callers,
                    (struct trace){site + 2, callees[i], .count = model.counts.hits.items[i].count});
    assert_near(runs_at(&model, caller), 100, 0.05);
    assert_near(calls(&model, site, callees[0]), 80, 0.05);
    assert_near(calls(&model, site, callees[1]), 20, 0.05);
}

TEST(a_loop_that_alone_has_samples_is_entered_and_left)
{
    CLEANUP(free_model) struct model model = {0};
    uint64_t entry = begin_function(&model);
    work(&model, 30);
    branch(&model, JE, 86);
    uint64_t before = work(&model, 20), loop = work(&model, 2);
    branch(&model, JE, -6);
    uint64_t after = work(&model, 20), last = work(&model, 30);
    branch(&model, RET, 0);
    link_model(&model);
    sample(&model, loop, 5000);
    const uint64_t way[] = {entry, before, after, last};
    for (size_t i = 0; i < COUNT_OF(way); i++)
        assert_true(runs_at(&model, way[i]) > 0 && runs_at(&model, way[i]) < 1);
    assert_true(calls(&model, OUTSIDE, entry) > 0);
}

TEST(a_count_reaches_through_fifty_thousand_blocks)
{
    enum { DIAMOND_COUNT = 16667 };
    CLEANUP(free_model) struct model model = {0};
    AUTO_VECTOR struct u64_vector arms = {0};
    begin_function(&model);
    while (arms.count < DIAMOND_COUNT)
        vector_push(&arms, diamond(&model, 3));
    branch(&model, RET, 0);
    link_model(&model);
    assert_true(model.routines.items[0].graph.blocks.count > 50000);
    uint64_t seed = 7;
    vector_each (arm, &arms) {
        sample(&model, *arm - 2, 50 + (double)random_below(&seed, 101));
        sample(&model, *arm, 75);
        sample(&model, *arm + 8, 25);
    }
    vector_each (arm, &arms) {
        assert_near(runs_at(&model, *arm - 2), 100, 0.2);
        assert_near(runs_at(&model, *arm), 75, 0.2);
    }
}

TEST(a_counts_file_of_plain_samples_gives_the_same_profile)
{
    add_event((struct given_event){0});
    add_mapping((struct given_mapping){0});
    add_samples(40, (struct given_sample){.ip = CODE + TOY_COUNT_DOWN});
    add_samples(9, (struct given_sample){.ip = CODE + TOY_LEAF_RETURN});
    AUTO_FREE char *direct = memory_printf("%s", convert_stored((struct storage){0}).out);
    assert_contains(direct, " leaf:");
    assert_string_equal(run("pgen -q a.data toy --format=counts -o - | pgen - toy --format=text -o -").out, direct);
}
