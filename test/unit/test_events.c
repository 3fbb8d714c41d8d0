/* Choosing among events, weighting by period, and accounting for what is left out. */
#include "support/check.h"

static void add_cycles_and_misses(void)
{
    add_event(
        (struct given_event){"cache-misses:u", .config = PERF_COUNT_HW_CACHE_MISSES, .extra_fields = PERF_SAMPLE_ADDR});
    add_event((struct given_event){"cycles:u", .config = PERF_COUNT_HW_CPU_CYCLES});
    add_event(
        (struct given_event){"dummy:u", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY, .extra_fields = PERF_SAMPLE_CPU});
    add_mapping((struct given_mapping){0});
    add_samples(30, (struct given_sample){0, .ip = CODE + TOY_LEAF});
    add_samples(4, (struct given_sample){1, .ip = CODE + TOY_LEAF_RETURN});
}

TEST(different_events_are_never_added_up)
{
    add_cycles_and_misses();
    struct outcome outcome = convert_stored((struct storage){0});
    assert_contains(outcome.err, "4 samples (cycles)");
    assert_contains(outcome.err, "left out 30 samples of cache-misses, as events do not add up; choose with --event");
    assert_leaf_hits("a.data toy", 0, 4);
}

TEST(an_event_can_be_named)
{
    add_cycles_and_misses();
    write_recording("a.data", (struct storage){0});
    assert_leaf_hits("a.data toy --event=cache-misses", 30, 0);
    assert_contains(convert("a.data toy --event=cache-misses:u").err, "says little about how often code runs");
    assert_refused("a.data toy --event=bogus", "no samples of an event called bogus", "--event=cycles has 4 samples");
}

TEST(branch_stacks_beat_more_plain_samples)
{
    add_event((struct given_event){0});
    add_event((struct given_event){.type = PERF_TYPE_RAW, .config = 0x20c4, .branch_filter = ANY_BRANCH});
    add_mapping((struct given_mapping){0});
    add_samples(100, (struct given_sample){0, .ip = CODE + TOY_LEAF});
    add_laps(3, (struct given_sample){1});
    assert_laps(convert_stored((struct storage){.extra_fields = PERF_SAMPLE_ID}).out, 3);
}

static void check_twins(struct given_event core, struct given_event atom)
{
    core.branch_filter = atom.branch_filter = ANY_BRANCH;
    add_event(core);
    add_event(atom);
    add_mapping((struct given_mapping){0});
    add_laps(3, (struct given_sample){0});
    add_laps(4, (struct given_sample){1});
    struct outcome outcome = convert_stored((struct storage){0});
    assert_laps(outcome.out, 7);
    assert_lacks(outcome.err, "left out");
}

TEST(hybrid_twins_merge_by_config)
{
    check_twins((struct given_event){.config = UINT64_C(4) << 32}, (struct given_event){.config = UINT64_C(8) << 32});
}

TEST(hybrid_twins_merge_by_name)
{
    check_twins((struct given_event){"cpu_core/br_inst_retired.near_taken/u", 4, 0x20c4},
                (struct given_event){"cpu_atom/br_inst_retired.near_taken/u", 8, 0xc0c4});
}

/* The same stretch of code is a lap in some samples and skips the call in others. */
static void add_skips(size_t count, uint64_t period)
{
    add_samples(count, (struct given_sample){
                           .period = period,
                           .branches = {{CODE + TOY_SKIP, CODE + TOY_RESUME}, {CODE + TOY_LATCH, CODE + TOY_LOOP}}});
}

static void add_leaf_runs(size_t count, uint64_t period)
{
    add_samples(count, (struct given_sample){.period = period,
                                             .branches = {{CODE + TOY_LEAF_RETURN, CODE + TOY_RESUME},
                                                          {CODE + TOY_CALL, CODE + TOY_LEAF}}});
}

TEST(branch_stacks_with_varying_periods_are_weighted)
{
    add_usual_start();
    add_skips(20, 3000);
    add_leaf_runs(20, 1000);
    struct outcome outcome = convert_stored((struct storage){0});
    assert_contains(outcome.out, "main:120:0\n 1: 0\n 2: 30\n");
    assert_contains(outcome.out, "leaf:30:10\n");
}

TEST(a_period_that_only_wobbles_changes_nothing)
{
    add_usual_start();
    add_skips(200, 1050);
    add_leaf_runs(200, 950);
    struct outcome outcome = convert_stored((struct storage){0});
    assert_contains(outcome.out, "main:800:0\n 1: 0\n 2: 200\n");
    assert_contains(outcome.out, "leaf:600:200\n");
}

TEST(recordings_add_up_and_are_weighted_by_period)
{
    add_usual_start();
    add_skips(200, 1100);
    write_recording("a.data", (struct storage){0});
    fixture_reset();
    add_event((struct given_event){.branch_filter = ANY_BRANCH, .period = 900, .missing_fields = PERF_SAMPLE_PERIOD});
    add_mapping((struct given_mapping){0});
    add_leaf_runs(200, 0);
    write_recording("b.data", (struct storage){.container = PIPE});
    assert_contains(convert("a.data toy a.data").out, " 2: 400\n");
    struct outcome outcome = convert("a.data toy b.data");
    assert_contains(outcome.out, "main:880:0\n 1: 0\n 2: 220\n");
    assert_contains(outcome.out, "leaf:540:180\n");
}

TEST(pid_filters_samples)
{
    add_usual_start();
    add_fork(101, PID, 0);
    add_fork(102, PID, 0);
    for (int i = 0; i < 3; i++)
        add_laps(1U << i, (struct given_sample){.pid = PID + i});
    write_recording("a.data", (struct storage){0});
    struct outcome outcome = convert("a.data toy --pid=102,100");
    assert_laps(outcome.out, 5);
    assert_contains(outcome.err, "left out 2 samples of other processes");
    assert_refused("a.data toy --pid=7", "no samples from the process", "pgen show");
}

TEST(losses_are_reported_once_for_each_cause)
{
    add_usual_start();
    add_laps(1, (struct given_sample){0});
    for (int i = 0; i < 2; i++) {
        add_record(PERF_RECORD_LOST, 2, (uint64_t[]){0, 600}, 0);
        add_record(PERF_RECORD_LOST_SAMPLES, 1, (uint64_t[]){4}, 0);
        add_record(PERF_RECORD_THROTTLE, 3, (uint64_t[]){0, 0, 0}, 0);
    }
    struct outcome outcome = convert_stored((struct storage){0});
    assert_contains(outcome.err, "perf lost 1,200 records");
    assert_contains(outcome.err, "lost 8 samples");
    assert_contains(outcome.err, "throttled sampling 2 times");
}

TEST(a_raw_trace_names_the_command_that_decodes_it)
{
    static const char *const names[] = {[1] = "Intel PT", [3] = "CoreSight", [4] = "Arm SPE"};
    for (uint64_t kind = 1; kind < COUNT_OF(names); kind += 1 + (kind == 1)) {
        fixture_reset();
        add_event((struct given_event){0});
        add_mapping((struct given_mapping){0});
        add_record(70, 1, &kind, 0);
        add_record(71, 5, (uint64_t[]){3 << 20, 0, 0, 0, 0}, 3 << 20);
        add_samples(2, (struct given_sample){.ip = CODE + TOY_LEAF});
        write_recording("a b.data", (struct storage){0});
        assert_refused("'a b.data' toy", names[kind], "--strip -i 'a b.data' -o injected.data");
    }
    assert_leaf_hits("'a b.data' toy --event=cycles", 2, 0);
}

TEST(a_recording_with_no_samples)
{
    add_usual_start();
    write_recording("a.data", (struct storage){0});
    assert_refused("a.data toy", "a.data: has no samples", "run longer");
}
