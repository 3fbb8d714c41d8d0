/* Branch stacks as hardware really gives them. */
#include "support/check.h"

#define LATCH {CODE + TOY_LATCH, CODE + TOY_LOOP}
#define CALL {CODE + TOY_CALL, CODE + TOY_LEAF}
#define RETURN {CODE + TOY_LEAF_RETURN, CODE + TOY_RESUME}
#define SKIP {CODE + TOY_SKIP, CODE + TOY_RESUME}
#define IN_KERNEL UINT64_C(0xffffffff81000000)
#define STACK(...) \
    (struct given_sample) \
    { \
        .branches = { __VA_ARGS__ } \
    }

static struct outcome convert_with(uint64_t filter, struct given_sample sample)
{
    fixture_reset();
    add_event((struct given_event){.branch_filter = filter});
    add_mapping((struct given_mapping){0});
    add_samples(5, sample);
    return convert_stored((struct storage){0});
}

TEST(zero_entries_at_the_end)
{
    assert_laps(
        convert_with(ANY_BRANCH, (struct given_sample){.branches = {LATCH, RETURN, CALL, LATCH}, .branch_count = 32})
            .out,
        5);
}

/* Joining the neighbours of the gap would count the run from TOY_LOOP to TOY_SKIP. */
TEST(a_gap_ends_a_run)
{
    static const struct given_branch gaps[] = {{0, 0}, {IN_KERNEL, IN_KERNEL + 64}, {IN_KERNEL, 0}};
    for (size_t i = 0; i < COUNT_OF(gaps); i++)
        assert_laps(convert_with(ANY_BRANCH, STACK(SKIP, gaps[i], LATCH, RETURN, CALL, LATCH)).out, 5);
}

TEST(half_entries_and_interrupts_keep_the_runs_around_them)
{
    static const uint64_t hidden[] = {0, IN_KERNEL};
    for (size_t i = 0; i < COUNT_OF(hidden); i++) {
        struct given_sample sample =
            STACK(LATCH, {hidden[i], CODE + TOY_COUNT_DOWN}, {CODE + TOY_RESUME, hidden[i]}, RETURN, CALL, LATCH);
        assert_laps(convert_with(ANY_BRANCH, sample).out, 5);
    }
}

TEST(a_doubled_top_entry_counts_once)
{
    struct outcome outcome = convert_with(ANY_BRANCH, STACK(CALL, CALL, LATCH));
    assert_contains(outcome.out, " 3: 5 leaf:5\n");
    assert_contains(outcome.err, "dropped 5 branches that the CPU reported twice");
}

TEST(a_doubled_backward_entry_is_a_loop_unless_that_is_impossible)
{
    assert_contains(convert_with(ANY_BRANCH, STACK({CODE + TOY_LEAF_RETURN, CODE + TOY_LEAF},
                                                   {CODE + TOY_LEAF_RETURN, CODE + TOY_LEAF}))
                        .out,
                    "leaf:15:10\n");
    assert_contains(convert_with(ANY_BRANCH, STACK({CODE + TOY_LEAF_RETURN, CODE + TOY_MAIN},
                                                   {CODE + TOY_LEAF_RETURN, CODE + TOY_MAIN}, CALL))
                        .out,
                    "main:0:5\n");
}

TEST(wrong_path_entries_never_happened)
{
    struct given_sample sample = STACK(LATCH, RETURN, CALL, SKIP, LATCH);
    sample.branches[1].flags = 2 << 24;
    sample.branches[2].flags = 3 << 24;
    sample.branches[3].flags = 1 << 24;
    struct outcome outcome = convert_with(ANY_BRANCH, sample);
    assert_laps(outcome.out, 5);
    assert_contains(outcome.err, "dropped 5 wrong-path branches");
    assert_laps(convert_stored((struct storage){.is_big_endian = true}).out, 5);
}

TEST(a_fused_compare_stands_for_its_jump)
{
    assert_laps(convert_with(ANY_BRANCH, STACK({CODE + TOY_COUNT_DOWN, CODE + TOY_LOOP}, RETURN, CALL, LATCH)).out, 5);
}

TEST(a_hardware_index_and_counters)
{
    assert_laps(
        convert_with(ANY_BRANCH | PERF_SAMPLE_BRANCH_HW_INDEX | BRANCH_COUNTERS, STACK(LATCH, RETURN, CALL, LATCH)).out,
        5);
}

TEST(deep_stacks_from_perf_inject_name_no_kind)
{
    const struct given_branch lap[] = {LATCH, RETURN, CALL};
    struct given_sample sample = {0};
    for (size_t i = 0; i < MOST_BRANCHES; i++)
        sample.branches[i] = lap[i % 3];
    assert_laps(convert_with(PERF_SAMPLE_BRANCH_HW_INDEX, sample).out, UINT64_C(5) * (MOST_BRANCHES / 3));
}

TEST(impossible_runs_are_dropped_and_reported)
{
    struct outcome outcome = convert_with(ANY_BRANCH, STACK(LATCH, RETURN, CALL, LATCH, LATCH));
    assert_laps(outcome.out, 5);
    assert_contains(outcome.err, "dropped 25% of the ranges");
}

TEST(call_stack_mode_gives_neither_runs_nor_calls)
{
    struct given_sample sample = STACK(CALL, {0x7000000, CODE + TOY_MAIN});
    convert_with(PERF_SAMPLE_BRANCH_CALL_STACK, sample);
    assert_leaf_hits("a.data toy", 5, 0);
}

TEST(a_filter_gives_real_calls_but_no_runs)
{
    struct outcome outcome = convert_with(PERF_SAMPLE_BRANCH_ANY_CALL, STACK(CALL, {0x7000000, CODE + TOY_MAIN}));
    assert_contains(outcome.out, " leaf:");
    assert_contains(outcome.err, "filtered branches");
    assert_leaf_hits("a.data toy", 5, 0);
}

TEST(empty_stacks_fall_back_on_the_instruction_address)
{
    convert_with(ANY_BRANCH, (struct given_sample){.ip = CODE + TOY_LEAF});
    assert_leaf_hits("a.data toy", 5, 0);
}
