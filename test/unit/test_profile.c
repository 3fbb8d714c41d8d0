/* The counting rules of the line-based profile. */
#include "profile/build/symbol_name.h"
#include "profile/model/density.h"
#include "profile/model/summary.h"
#include "support/check.h"

static struct outcome convert_laps(struct toy toy, size_t laps)
{
    toy_write("toy", toy);
    add_usual_start();
    add_laps(laps, (struct given_sample){0});
    return convert_stored((struct storage){0});
}

TEST(lines_inlinees_calls_and_heads)
{
    struct outcome outcome = convert_laps((struct toy){0}, 10);
    assert_string_equal(outcome.out, "main:160:0\n"
                                     " 1: 0\n"
                                     " 2: 10\n"
                                     " 3: 10 leaf:10\n"
                                     " 5.1: 10\n"
                                     " 6: 0\n"
                                     " 4: square:30\n"
                                     "  1: 10\n"
                                     "leaf:30:10\n"
                                     " 1: 10\n"
                                     " 2: 10\n");
    assert_string_equal(outcome.err,
                        "10 samples with branch stacks (cycles); 100% in toy\n"
                        "no build id shows that toy is the build that ran, but the samples fit its code\n"
                        "2 functions, density 6.7 (thin: record 7.5 times as long, or as often, to reach 50)\n");
}

TEST(a_duplication_factor_multiplies_the_line_but_not_the_total)
{
    struct outcome outcome = convert_laps((struct toy){.latch_discriminator = 514}, 10);
    assert_contains(outcome.out, "main:160:0\n");
    assert_contains(outcome.out, " 5.1: 20\n");
}

TEST(a_large_discriminator_takes_two_components_of_space)
{
    assert_contains(convert_laps((struct toy){.latch_discriminator = 0xc2 | 6 << 14}, 10).out, " 5.33: 30\n");
}

TEST(flow_sensitive_discriminators_stay_whole)
{
    assert_contains(convert_laps((struct toy){.latch_discriminator = 514, .is_flow_sensitive = true}, 10).out,
                    " 5.514: 10\n");
}

TEST(a_call_raises_its_line_and_gives_an_unsampled_callee_only_a_head)
{
    add_usual_start();
    add_samples(7, (struct given_sample){.branches = {{CODE + TOY_CALL, CODE + TOY_LEAF}}, .ip = 1});
    add_samples(2, (struct given_sample){
                       .branches = {{CODE + TOY_SKIP, CODE + TOY_RESUME}, {CODE + TOY_LATCH, CODE + TOY_LOOP}}});
    assert_string_equal(convert_stored((struct storage){0}).out,
                        "main:8:0\n 1: 0\n 2: 2\n 3: 7 leaf:7\n 5.1: 0\n 6: 0\n 4: square:0\n  1: 0\nleaf:0:7\n");
}

TEST(a_call_from_outside_counts_as_a_head_with_no_caller)
{
    add_usual_start();
    add_samples(4,
                (struct given_sample){.branches = {{CODE + TOY_LEAF_RETURN, 0x7000005}, {0x7000000, CODE + TOY_LEAF}}});
    assert_string_equal(convert_stored((struct storage){0}).out, "leaf:12:4\n 1: 4\n 2: 4\n");
}

TEST(call_targets_lose_the_thinlto_suffix)
{
    struct outcome outcome = convert_laps((struct toy){.leaf_name = "leaf.llvm.77"}, 10);
    assert_contains(outcome.out, " 3: 10 leaf:10\n");
    assert_contains(outcome.out, "leaf.llvm.77:30:0\n 1: 10\n 2: 10\nleaf:0:10\n");
}

TEST(initializers_of_globals_are_left_out)
{
    struct outcome outcome = convert_laps((struct toy){.leaf_name = "__cxx_global_var_init.3"}, 10);
    assert_contains(outcome.out, " 3: 10 __cxx_global_var_init.3:10\n");
    assert_lacks(outcome.out, "\n__cxx");
}

TEST(a_line_break_in_a_name_cannot_forge_a_record)
{
    assert_contains(convert_laps((struct toy){.leaf_name = "a:1:1\nb"}, 10).out, "\na:1:1\\x0ab:30:10\n");
}

TEST(plain_samples_are_weighted_by_period_around_an_average_of_one)
{
    add_event((struct given_event){.type = PERF_TYPE_SOFTWARE});
    add_mapping((struct given_mapping){0});
    add_samples(10, (struct given_sample){.ip = CODE + TOY_LEAF, .period = 3000});
    add_samples(10, (struct given_sample){.ip = CODE + TOY_LEAF_RETURN, .period = 1000});
    struct outcome outcome = convert_stored((struct storage){0});
    assert_contains(outcome.err, "20 samples (cpu-clock); 100% in toy\n");
    assert_leaf_hits("a.data toy", 15, 5);
}

TEST(suffixes)
{
    assert_int_equal(symbol_name_canonical_length("e.part.1.llvm.9"), strlen("e"));
    assert_int_equal(symbol_name_canonical_length("f.llvm.9.part.1"), strlen("f.llvm.9"));
    assert_int_equal(symbol_name_canonical_length("f.__uniq.1.cold"), strlen("f.__uniq.1.cold"));
    assert_int_equal(symbol_name_stem_length("f.__uniq.1.cold"), strlen("f.__uniq.1"));
}

TEST(summary_and_density)
{
    static const uint64_t counts[2][3] = {{600, 200, 200}, {9, 0, 0}};
    CLEANUP(sample_profile_free) struct sample_profile profile = {0};
    for (size_t i = 0; i < 2; i++) {
        vector_push(&profile.functions, function_profile_new(&profile.arena, "f"));
        for (size_t line = 0; line < 3; line++)
            function_profile_record(&profile.arena, profile.functions.items[i], line)->count = counts[i][line];
    }
    struct summary summary = summary_compute(&profile);
    assert_int_equal(summary.sum, 1009);
    assert_int_equal(summary.record_count, 6);
    assert_memory_equal(&summary.entries[5], (&(struct summary_entry){500000, 600, 1}), sizeof *summary.entries);
    assert_memory_equal(&summary.entries[6], (&(struct summary_entry){600000, 200, 3}), sizeof *summary.entries);
    assert_memory_equal(&summary.entries[15], (&(struct summary_entry){999999, 9, 4}), sizeof *summary.entries);
    AUTO_VECTOR struct densities densities = densities_of_profile(&profile);
    assert_int_equal(density_at_cutoff(&densities, 990000), 333);
    assert_int_equal(density_at_cutoff(&densities, 999000), 3);
}
