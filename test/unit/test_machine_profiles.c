/* BOLT's profiles, the linker's order and GCC's file, on the toy. */
#include "profile/model/function_order.h"
#include "support/check.h"

static struct outcome convert_to(const char *format)
{
    write_recording("a.data", (struct storage){0});
    struct outcome outcome = run("pgen a.data toy -o - --format=%s", format);
    assert_int_equal(outcome.status, 0);
    return outcome;
}

TEST(fdata_has_branches_and_fall_throughs_but_no_returns)
{
    add_usual_start();
    add_laps(10, (struct given_sample){0});
    /* main: (4 + 5) * 10 bytes of 19; leaf: 2 * 10 of 3, but no record starts in it. */
    assert_string_equal(convert_to("bolt --show-density").out,
                        "1 main 3 1 main 5 0 10\n"
                        "1 main 5 1 main a 0 10\n"
                        "1 main 5 1 leaf 0 0 10\n"
                        "1 main f 1 main 1 0 20\n"
                        "Functions with density >= 4.7 account for 99.00% total sample counts.\n");
}

static void add_mispredictions(void)
{
    add_usual_start();
    add_samples(7, (struct given_sample){
                       .branches = {{CODE + TOY_LATCH, CODE + TOY_LOOP, 2}, {CODE + TOY_SKIP, CODE + TOY_RESUME, 1}}});
    add_samples(2, (struct given_sample){.branches = {{CODE + TOY_SKIP, CODE + TOY_RESUME, 2}}});
}

TEST(mispredictions_are_counted_and_outlast_a_fleet_file)
{
    add_mispredictions();
    const char *expected = "1 main 3 1 main a 7 9\n1 main f 1 main 1 0 7\n";
    assert_string_equal(convert_to("bolt").out, expected);
    assert_string_equal(run("pgen a.data toy --format=fleet -o - | pgen - toy --format=bolt -o -").out, expected);
}

TEST(preaggregated_traces)
{
    add_mispredictions();
    assert_string_equal(convert_to("bolt-preagg").out,
                        "B 100f 1001 7 0\nB 1003 100a 2 0\nT 1003 100a 100f 7\nB 1003 100a 0 7\n");
}

TEST(interrupts_and_false_entries_are_no_edges)
{
    const uint64_t kernel = UINT64_C(0xffffffff81000000), library = CODE << 1;
    add_usual_start();
    add_samples(1, (struct given_sample){.branches = {{kernel, CODE + TOY_COUNT_DOWN}}});
    add_samples(1, (struct given_sample){.branches = {{CODE + TOY_COUNT_DOWN, kernel}}});
    add_samples(1, (struct given_sample){.branches = {{CODE + TOY_SKIP, CODE + TOY_SKIP}}});
    add_samples(30, (struct given_sample){.branches = {{library, CODE + TOY_MAIN}}});
    add_samples(30, (struct given_sample){
                        .branches = {{CODE + TOY_LATCH, CODE + TOY_LOOP}, {CODE + TOY_SKIP, CODE + TOY_RESUME}}});
    assert_string_equal(convert_to("bolt").out,
                        "0 [unknown] 0 1 main 0 0 30\n1 main 3 1 main a 0 30\n1 main f 1 main 1 0 30\n");
}

TEST(plain_samples_and_density_by_block)
{
    toy_write("toy", (struct toy){.leaf_name = "a b\\c\n"});
    add_event((struct given_event){.name = "cpu-clock:u", .type = PERF_TYPE_SOFTWARE});
    add_mapping((struct given_mapping){.path = "/bin/toy"});
    add_samples(38, (struct given_sample){.ip = CODE + TOY_COUNT_DOWN}); /* in a block of 7 bytes, of 19 */
    add_samples(100, (struct given_sample){.ip = CODE + TOY_LEAF});
    struct outcome outcome = convert_to("bolt");
    assert_string_equal(outcome.out, "no_lbr cpu-clock:u:\n1 main d 38\n1 a\\ b\\\\c\\\\x0a 0 100\n");
    assert_contains(outcome.err, "density 14.0 (thin: record 4.3 times as long");
    assert_contains(convert_to("bolt --profile-density-cutoff-hot=500000").err, "density 100.0 (enough)");
    assert_contains(convert_to("bolt --profile-density-threshold=14").err, "(enough)");
    assert_string_equal(convert_to("bolt-preagg").out, "E cpu-clock:u:\nS 100d 38\nS 1020 100\n");
}

TEST(bolt_and_the_linker_need_no_debug_info)
{
    toy_write("toy", (struct toy){.is_stripped = true});
    add_usual_start();
    add_laps(10, (struct given_sample){0});
    assert_contains(convert_to("bolt").out, "1 main 5 1 leaf 0 0 10\n");
    assert_string_equal(convert_to("order").out, "main\nleaf\n");
    assert_refused("a.data toy --format=gcc", "has no debug info", "--format=bolt");
}

TEST(counts_files_are_not_enough_for_bolt)
{
    add_usual_start();
    add_laps(10, (struct given_sample){0});
    convert_to("counts >toy.counts");
    assert_refused("toy.counts toy --format=bolt", "lack branches", "--format=fleet");
}

TEST(callees_follow_their_main_callers_unless_they_are_much_colder)
{
    struct placed_function functions[] = {{10, 50}, {10, 1000}, {10, 900}, {10000, 1}, {10, 2000}};
    struct weighted_call calls[] = {{0, 2, 1}, {1, 2, 100}, {1, 3, 5}, {2, 1, 3}};
    AUTO_VECTOR struct u64_vector order =
        function_order(&(struct placed_functions){functions, 5, 0}, &(struct weighted_calls){calls, 3, 0});
    assert_int_equal(order.count, 5);
    assert_memory_equal(order.items, ((const uint64_t[]){4, 1, 2, 0, 3}), 5 * sizeof(uint64_t));
}

TEST(the_three_versions_of_gccs_file)
{
    add_usual_start();
    add_laps(10, (struct given_sample){0});
    convert_to("gcc --gcov-version=1 >1.afdo");
    assert_string_equal(run("od -An -tx4 -N48 -w48 1.afdo").out,
                        " 67636461 00000001 00000000 aa000000 0000000c 00000004 00000001 00000000 00000002 6661656c "
                        "00000000 00000002\n");
    assert_contains(convert_to("gcc >2.afdo").err, "GCC did not compile this code");
    assert_string_equal(run("od -An -tx1 -j24 -N14 2.afdo").out, " 01 00 00 00 00 05 00 00 00 6c 65 61 66 00\n");
    convert_to("gcc --gcov-version=3 >3.afdo");
    assert_string_equal(run("od -An -tu8 -j16 -N48 -w48 3.afdo | tr -s ' '").out, " 60 10 10 8 2 16\n");
    assert_int_equal(run("pgen a.data toy --gcov-version=4").status, 2);
}
