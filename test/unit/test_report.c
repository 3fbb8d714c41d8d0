/* pgen report, on the toy, whose every figure can be worked out by hand. */
#include "base/demangle.h"
#include "base/text.h"
#include "support/check.h"

static void store_laps(const char *path, size_t count)
{
    fixture_reset();
    add_usual_start();
    add_laps(count, (struct given_sample){0});
    write_recording(path, (struct storage){0});
}

static void store_hits(const char *path, size_t in_main, size_t in_leaf)
{
    fixture_reset();
    add_event((struct given_event){0});
    add_mapping((struct given_mapping){0});
    add_mapping((struct given_mapping){.start = 0x7000, .path = "/lib/other.so"});
    add_samples(in_main, (struct given_sample){.ip = CODE + TOY_COUNT_DOWN});
    add_samples(in_leaf, (struct given_sample){.ip = CODE + TOY_LEAF,
                                               .callchain = {PERF_CONTEXT_USER, CODE + TOY_LEAF, CODE + TOY_RESUME}});
    add_samples(100, (struct given_sample){.ip = 0x7000});
    write_recording(path, (struct storage){0});
}

TEST(shares_densities_and_the_verdict)
{
    store_hits("a.data", 225, 75);
    struct outcome outcome = run("pgen report toy a.data");
    assert_int_equal(outcome.status, 0);
    assert_contains(outcome.out, "  75.0%         300  toy\n  25.0%         100  /lib/other.so\n");
    assert_contains(outcome.out, "  75.0%        82.9     100%  main\n  25.0%        75.0     100%  leaf\n");
    assert_contains(outcome.out, "density 75.0 by block, in the functions with 99% of the counts (enough)");
    store_hits("a.data", 45, 15);
    outcome = run("pgen report toy a.data");
    assert_contains(outcome.out, "record 4.0 times as long");
    assert_contains(outcome.out, "only 38% of the samples are in toy");
}

TEST(min_density_fails_after_the_report)
{
    store_hits("a.data", 45, 15);
    assert_int_equal(run("pgen report toy a.data --min-density 15").status, 0);
    struct outcome outcome = run("pgen report toy a.data --min-density 30 --json");
    assert_int_equal(outcome.status, 1);
    assert_contains(outcome.out, "\"density\": 15,\n  \"density_needed\": 30,");
    assert_contains(outcome.err,
                    "its density of 15.0 is below --min-density\n  the recording is thin: record 2.0 times");
}

TEST(blocks_have_taken_and_mispredicted_shares)
{
    enum { MISPREDICTED = 1 };
    add_usual_start();
    add_laps(30, (struct given_sample){0});
    struct given_branch latch = {CODE + TOY_LATCH, CODE + TOY_LOOP}, skip = {CODE + TOY_SKIP, CODE + TOY_RESUME};
    add_samples(6, (struct given_sample){.ip = CODE + TOY_LOOP, .branches = {latch, skip, latch}});
    skip.flags = MISPREDICTED;
    add_samples(4, (struct given_sample){.ip = CODE + TOY_LOOP, .branches = {latch, skip, latch}});
    write_recording("a.data", (struct storage){0});
    const char *out = run("pgen report a.data toy --function main").out;
    assert_contains(out, "block 0x1000: count 0, density 0.0\n");
    assert_contains(out, "block 0x1001: count 40, density 40.0, 25% taken, 40% mispredicted\n");
    assert_contains(out, "block 0x1005: count 30, density 30.0\n");
    assert_contains(out, "1005  call 0x1020  leaf\n");
    assert_contains(out, ":31 in square, from line 14\n          100a  imul eax, eax\n");
    assert_lacks(out, "inc eax");
}

TEST(a_function_is_found_by_symbol_word_part_or_address)
{
    toy_write("toy", (struct toy){.leaf_name = "_ZN4Tree9main_leafEi"});
    store_laps("a.data", 10);
    const char *const names[] = {"_ZN4Tree9main_leafEi", "'Tree::main_leaf(int)'", "main_leaf", "n_le", "0x1022"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_contains(run("pgen report a.data toy --function %s", names[i]).out, "\nTree::main_leaf(int)\n");
    assert_lacks(run("pgen report a.data toy --function main").out, "inc eax");
    assert_refused("report a.data toy --function ai", "2 sampled functions that match ai", "0x1020  Tree::main_leaf");
    assert_refused("report a.data toy --function square", "no sampled function called square", "inlined");
    store_hits("a.data", 5, 0);
    assert_refused("report a.data toy --function main_leaf", "has no samples in main_leaf", "record a run");
}

TEST(recordings_are_compared_by_what_ran)
{
    store_laps("a.data", 10);
    store_laps("longer.data", 70);
    assert_contains(run("pgen report a.data toy --against longer.data").out, "100.0% similar");
    fixture_reset();
    add_usual_start();
    struct given_branch latch = {CODE + TOY_LATCH, CODE + TOY_LOOP}, skip = {CODE + TOY_SKIP, CODE + TOY_RESUME};
    add_samples(5, (struct given_sample){.ip = CODE + TOY_LOOP, .branches = {latch, skip, latch}});
    write_recording("skipping.data", (struct storage){0});
    /* Of the 19 bytes of a lap, 11 also run when the call is skipped, and 3 are the leaf's. */
    const char *out = run("pgen report a.data toy --against skipping.data").out;
    assert_contains(out, "57.9% similar");
    assert_contains(out, "  15.8%    0.0%   +15.8  leaf\n");
    assert_refused("report a.data toy --against longer.data --html longer.data", "is a recording",
                   "not be overwritten");
    assert_refused("report a.data toy -o toy", "is an input", "another name");
}

TEST(the_flame_graph_has_callers_and_inline_frames)
{
    add_event((struct given_event){.extra_fields = PERF_SAMPLE_CALLCHAIN});
    add_mapping((struct given_mapping){0});
    add_samples(5, (struct given_sample){.ip = CODE + TOY_RESUME, .callchain = {PERF_CONTEXT_USER, CODE + TOY_RESUME}});
    add_samples(3, (struct given_sample){.ip = CODE + TOY_LEAF,
                                         .callchain = {PERF_CONTEXT_USER, CODE + TOY_LEAF, CODE + TOY_RESUME}});
    write_recording("a.data", (struct storage){0});
    assert_contains(run("pgen report a.data toy --html -").out,
                    "\"flame\":[[\"main\",0,8,false],[\"leaf\",1,3,false],[\"square\",1,5,true]]");
    store_hits("a.data", 2, 7);
    assert_contains(run("pgen report a.data toy --html -").out,
                    "\"flame\":[[\"leaf\",0,7,false],[\"main\",0,2,false]]");
}

TEST(text_fits_the_width_and_has_colour_only_on_a_terminal)
{
    toy_write("toy", (struct toy){.leaf_name = "a_name_with_\x1b[31m_in_it_that_goes_on_and_on_for_far_too_long"});
    store_laps("a.data", 10);
    assert_string_equal(run("for more in '' --function=main; do COLUMNS=50 pgen report a.data toy $more; done | "
                            "LC_ALL=C.UTF-8 grep -cE '.{51}|\x1b'")
                            .out,
                        "0\n");
    assert_contains(run("TERM=xterm NO_COLOR= script -qc 'pgen report a.data toy' /dev/null").out, "\x1b[1mVerdict");
    const char *out = run("TERM=xterm NO_COLOR=1 script -qc 'pgen report a.data toy' /dev/null").out;
    assert_contains(out, "Verdict");
    assert_lacks(out, "\x1b");
}

TEST(a_stripped_binary_and_a_counts_file_get_reports)
{
    store_laps("a.data", 10);
    assert_contains(run("pgen -q a.data toy --format=counts && pgen report toy.counts toy").out, " 15.8%        ");
    toy_write("toy", (struct toy){.is_stripped = true});
    assert_contains(run("pgen report a.data toy --html page.html").out, "toy has no debug info");
}

static void assert_demangled(const char *symbol, size_t width, const char *expected)
{
    AUTO_VECTOR struct buffer name = {0}, brief = {0};
    demangle(&name, symbol);
    demangle_abridge(&brief, buffer_string(&name), width);
    assert_string_equal(buffer_string(&brief), expected);
}

TEST(names_are_demangled_and_abridged)
{
    assert_demangled("_ZL4stepi.__uniq.123.cold", 99, "step(int).cold");
    assert_demangled("f.llvm.77", 99, "f");
    assert_demangled("_Znwm@PLT", 99, "operator new(unsigned long)@PLT");
    assert_demangled("_Zoops", 99, "_Zoops");
    assert_demangled("_ZN44_$LT$a..B$LT$T$C$U$GT$$u20$as$u20$c..Dee$GT$3fmt17h0123456789abcdefE.llvm.1", 99,
                     "<a::B<T,U> as c::Dee>::fmt");
    assert_demangled("_RNCINvNtCsjrHSEGnQ3l9_3std2rt10lang_startuE0Cs79I5SkX59gv_3app", 99,
                     "std::rt::lang_start<()>::{closure#0}");
    assert_demangled("_RNvXs12_NtNtCsgEmfK2I1SDS_4core3cmp5implsyNtB8_10PartialOrd2lt", 99,
                     "<u64 as core::cmp::PartialOrd>::lt");
    assert_demangled("_RNvB_1a", 99, "_RNvB_1a"); /* it repeats itself for ever */
    assert_demangled("_ZNKSt6vectorISt4pairIiiESaIS1_EEltERKS3_", 40, "std::vector<…>::operator<(…) const");
    assert_demangled("abcdefghijklmnopqrstuvwxyz", 9, "abc…vwxyz");
}

TEST(a_symbol_that_spells_gigabytes_is_cut_short)
{
    AUTO_VECTOR struct buffer symbol = {0}, name = {0};
    buffer_text(&symbol, "_Z1f1AIiiE");
    for (const char *digit = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXY"; *digit; digit++)
        buffer_printf(&symbol, "S_IS%c_S%c_E", *digit, *digit);
    demangle(&name, buffer_string(&symbol));
    assert_true(text_starts_with(buffer_string(&name), "f(A<int, int>, A<A<int, int>, A<int, int> >, "));
    assert_in_range(name.count, 4096, 5000);
}

TEST(a_mistyped_option_suggests_the_nearest)
{
    assert_contains(run("pgen --fromat=text a b").err, "did you mean --format?");
    assert_contains(run("pgen report --mindensity 3 a b").err, "did you mean --min-density?");
    assert_lacks(run("pgen --zebra a b").err, "did you mean");
    assert_contains(run("pgen --html x a b").err, "--html goes with `pgen report`");
    assert_contains(run("pgen report --format=gcc a b").err, "report takes no --format");
}

TEST(slips_on_the_command_line_are_explained)
{
    store_laps("a.data", 1);
    store_laps("b.data", 1);
    assert_refused("reprot a.data toy", "reprot: cannot open", "did you mean `pgen report`?");
    assert_refused("help", "help: cannot open", "did you mean `pgen --help`?");
    assert_refused("a.data python3", "python3: cannot open", "$(command -v python3)");
    assert_refused("report --html a.data b.data toy", "a.data: is a recording", "--html takes the name");
}

TEST(inputs_of_different_kinds_add_up)
{
    store_laps("laps.data", 90);
    fixture_reset();
    add_usual_start();
    add_laps(10, (struct given_sample){0});
    write_recording("a.data", (struct storage){.is_killed = true});
    const char *out = run("pgen -q laps.data toy --format=counts && pgen report a.data toy.counts toy").out;
    assert_contains(out, " 15.8%        ");
    assert_contains(out, "added up 1 counts file");
    assert_contains(run("pgen report laps.data toy --against a.data").out, "in the other recording: a.data is cut");

    store_hits("a.data", 0, 7);
    fixture_reset();
    add_event((struct given_event){.extra_fields = PERF_SAMPLE_CALLCHAIN});
    add_mapping((struct given_mapping){0});
    add_samples(3, (struct given_sample){.ip = CODE + TOY_LEAF,
                                         .callchain = {PERF_CONTEXT_USER, CODE + TOY_LEAF, CODE + TOY_RESUME}});
    write_recording("chains.data", (struct storage){0});
    assert_contains(run("pgen report a.data chains.data toy --html -").out,
                    "[[\"leaf\",0,7,false],[\"main\",0,3,false],[\"leaf\",1,3,false]]");
}

TEST(a_cold_part_is_listed_with_its_function)
{
    toy_write("toy", (struct toy){.leaf_name = "main.cold"});
    store_laps("a.data", 10);
    const char *out = run("pgen report a.data toy --function main").out;
    assert_contains(out, "\nmain\n");
    assert_contains(out, "\nmain.cold\n");
}

TEST(two_outputs_cannot_share_a_file)
{
    store_laps("a.data", 1);
    assert_refused("report a.data toy --html ./out -o out", "would be written twice", "its own name");
}
