/* llvm-profgen's counts files, and pgen's fleet files. */
#include "support/check.h"

static const char ten_laps[] = "3\n1-5:10\na-f:10\n20-22:10\n3\n5->20:10\nf->1:20\n22->a:10\n";

static void write_laps(const char *path, size_t count, struct given_event event)
{
    fixture_reset();
    event.branch_filter = ANY_BRANCH;
    add_event(event);
    add_mapping((struct given_mapping){0});
    add_laps(count, (struct given_sample){0});
    write_recording(path, (struct storage){0});
}

TEST(counts_are_written_without_debug_info_and_add_up)
{
    write_laps("a.data", 10, (struct given_event){0});
    run("mkdir host");
    toy_write("host/toy", (struct toy){.is_stripped = true});
    assert_string_equal(run("pgen a.data host/toy --skip-symbolization && cat toy.counts").out, ten_laps);
    assert_laps(convert("--unsymbolized-profile=toy.counts --binary=toy").out, 10);
    assert_laps(convert("toy.counts toy toy.counts a.data").out, 30);
    assert_laps(run("cat toy.counts toy.counts | pgen - toy --format=text -o -").out, 20);
}

TEST(addresses_may_be_counted_from_another_base)
{
    write_laps("a.data", 10, (struct given_event){0});
    assert_contains(run("pgen a.data toy --skip-symbolization --use-offset=0 && cat toy.counts").out,
                    "\n1001-1005:10\n");
    assert_laps(convert("toy.counts toy --use-offset=0").out, 10);
    assert_refused("toy.counts toy", "does not fit toy", "--use-offset");
}

TEST(counts_of_another_build_are_refused)
{
    run("printf '%s' >toy.counts", ten_laps);
    toy_write("toy", (struct toy){.is_another_build = true});
    assert_refused("toy.counts toy", "toy", "build");
}

TEST(counts_saved_in_other_ways_read_the_same)
{
    run("{ printf '\\357\\273\\277'; printf '%s' | sed 's/:/ : /; s/^/\\t/; s/$/ \\r\\n\\r/; y/af/AF/'; } >toy.counts",
        ten_laps);
    assert_laps(convert("toy.counts toy").out, 10);
}

TEST(a_cut_or_garbled_counts_file_names_its_line)
{
    run("printf '%s' | head -n 6 >cut; printf '%s' | sed 3s/:/=/ >garbled", ten_laps, ten_laps);
    assert_refused("cut toy", "cut short", "--skip-symbolization");
    assert_refused("garbled toy", "line 3 ", "--skip-symbolization");
}

TEST(contexts_survive_with_and_without_debug_info)
{
    write_laps("a.data", 10, (struct given_event){.extra_fields = PERF_SAMPLE_CALLCHAIN});
    AUTO_FREE char *expected = memory_printf("%s", convert("a.data toy --profile-summary-cold-count=1").out);
    assert_contains(expected, "!Attributes: 3");
    assert_contains(run("pgen a.data toy --skip-symbolization && cat toy.counts").out,
                    "[main:3 @ leaf]\n  1\n  20-22:10\n");
    assert_string_equal(convert("toy.counts toy --profile-summary-cold-count=1").out, expected);
    run("mkdir host");
    toy_write("host/toy", (struct toy){.is_stripped = true});
    assert_contains(run("pgen a.data host/toy --skip-symbolization && cat toy.counts").out, "[0x5]\n  1\n  20-22:10\n");
    assert_string_equal(convert("toy.counts toy --profile-summary-cold-count=1").out, expected);
    assert_laps(convert("toy.counts toy --ignore-stack-samples").out, 10);
}

TEST(fleet_files_keep_the_periods)
{
    write_laps("a.data", 7, (struct given_event){.period = 3001});
    add_samples(50, (struct given_sample){
                        .period = 700,
                        .branches = {{CODE + TOY_SKIP, CODE + TOY_RESUME}, {CODE + TOY_LATCH, CODE + TOY_LOOP}}});
    write_recording("a.data", (struct storage){0});
    write_laps("b.data", 30, (struct given_event){.period = 101});
    AUTO_FREE char *expected = memory_printf("%s", convert("a.data b.data toy").out);
    assert_lacks(expected, "leaf:37");
    run("for host in a b; do pgen $host.data toy --format=fleet -o $host.fleet; done; pgen a.fleet b.data toy "
        "--format=fleet -o both.fleet");
    assert_string_equal(convert("a.fleet b.fleet toy").out, expected);
    assert_string_equal(convert("both.fleet toy").out, expected);
    assert_string_equal(run("cat b.fleet a.fleet | pgen - toy --format=text -o -").out, expected);
}

TEST(fleet_files_keep_every_event_and_have_no_pids)
{
    const struct given_event misses = {.name = "branch-misses", .config = 5, .branch_filter = ANY_BRANCH};
    write_laps("a.data", 7, (struct given_event){0});
    write_laps("b.data", 3, misses);
    run("pgen a.data b.data toy --format=fleet -o both.fleet");
    assert_laps(convert("both.fleet toy --event=cycles").out, 7);
    assert_laps(convert("both.fleet toy --event=branch-misses").out, 3);
    assert_contains(run("pgen both.fleet toy --pid=1").err, "no pids to filter by");
}

/* What a release wrote must stay readable. */
TEST(version_1_of_the_fleet_format)
{
    static const char stored[] = "pgen-fleet 1\ncode e976c0023ee3e309\nevent a 0 0 3 0 cycles\n"
                                 "trace 100f 1001 0 a 2710 0 0\ntrace 100f 1001 1005 a 2710 0 0\n"
                                 "trace 1022 100a 100f a 2710 0 0\ntrace 1005 1020 1022 a 2710 0 0\n"
                                 "hit 1001 a 2710\nend\n";
    run("printf '%s' >a.fleet; head -n 6 a.fleet >cut; sed '1s/1/2/' a.fleet >newer", stored);
    assert_laps(convert("a.fleet toy").out, 10);
    assert_refused("cut toy", "cut short", "--format=fleet");
    assert_refused("newer toy", "version 2", "newer pgen");
    toy_write("toy", (struct toy){.is_another_build = true});
    assert_refused("a.fleet toy", "another build than toy", "the build that ran");
}
