/* Finding the binary in the recording, and refusing the wrong one. */
#include "support/check.h"

#define ID "abcdefghijklmnopqrst"
#define ID_HEX "6162636465666768696a6b6c6d6e6f7071727374"
#define RECORDED_PATH "/opt/original"

static void add_laps_in(const char *path, const char *build_id)
{
    add_event((struct given_event){.branch_filter = ANY_BRANCH});
    add_mapping((struct given_mapping){.path = path, .build_id = build_id});
    add_laps(3, (struct given_sample){0});
}

TEST(a_renamed_binary_is_found_by_the_id_in_the_table)
{
    static const char *const ids[] = {"12345678", "1234567890123456", ID, ID "longer than perf"};
    for (size_t i = 0; i < COUNT_OF(ids); i++) {
        fixture_reset();
        toy_write("toy", (struct toy){.build_id = ids[i]});
        add_laps_in(RECORDED_PATH, NULL);
        add_build_id("/lib/libc.so.6", "something else");
        add_build_id(RECORDED_PATH, ids[i]);
        assert_laps(convert_stored((struct storage){0}).out, 3);
        assert_laps(convert_stored((struct storage){.has_unsized_ids = true, .has_stray_zeros = true}).out, 3);
        assert_laps(convert_stored((struct storage){.container = PIPE}).out, 3);
    }
}

TEST(the_id_in_a_mapping_tells_two_builds_at_one_path_apart)
{
    toy_write("toy", (struct toy){.build_id = ID});
    add_laps_in("/bin/toy", ID);
    add_mapping((struct given_mapping){200, .path = "/bin/toy", .build_id = "a newer build"});
    add_laps(4, (struct given_sample){.pid = 200});
    assert_laps(convert_stored((struct storage){0}).out, 3);
}

TEST(a_table_of_junk_fails_nothing)
{
    add_laps_in("/bin/toy", NULL);
    add_build_id("/bin/toy", ID);
    write_recording("a.data", (struct storage){0});
    run("at=$(grep -abo " ID
        " a.data | cut -d: -f1); yes | head -c 40 | dd of=a.data bs=1 seek=$((at - 12)) conv=notrunc");
    assert_laps(convert("a.data toy").out, 3);
}

TEST(without_ids_a_symlink_or_a_copy_is_found_too)
{
    AUTO_FREE char *path = realpath("toy", NULL);
    add_laps_in(path, NULL);
    write_recording("a.data", (struct storage){0});
    run("ln -s toy link; cp toy copy");
    assert_laps(convert("a.data link").out, 3);
    assert_laps(convert("a.data copy").out, 3);
}

TEST(another_program_of_the_same_name_is_left_out)
{
    run("mkdir other");
    toy_write("other/toy", (struct toy){.is_another_build = true});
    AUTO_FREE char *ours = realpath("toy", NULL), *theirs = realpath("other/toy", NULL);
    add_laps_in(ours, NULL);
    add_mapping((struct given_mapping){200, .path = theirs});
    add_laps(4, (struct given_sample){.pid = 200});
    assert_laps(convert_stored((struct storage){0}).out, 3);
}

TEST(another_build_is_refused_with_both_ids_and_the_cached_copy)
{
    toy_write("toy", (struct toy){.build_id = "12345678"});
    add_laps_in("/bin/toy", ID);
    write_recording("a.data", (struct storage){0});
    assert_refused("a.data toy", "build id is 3132333435363738, but the recorded /bin/toy has " ID_HEX,
                   "the binary that ran");
    AUTO_FREE char *folder = memory_printf(".debug/.build-id/61/%s", &ID_HEX[2]),
                   *cached = memory_printf("%s/elf", folder);
    run("mkdir -p %s", folder);
    toy_write(cached, (struct toy){.build_id = ID});
    assert_refused("a.data toy", "perf kept a copy", cached);
}

TEST(without_ids_branches_that_do_not_fit_are_refused)
{
    toy_write("toy", (struct toy){.is_another_build = true});
    add_laps_in("/bin/toy", NULL);
    write_recording("a.data", (struct storage){0});
    assert_refused("a.data toy", "100% of the branches do not fit", "--build-id");
}

TEST(without_ids_plain_samples_that_do_not_fit_are_refused)
{
    static const uint64_t instructions[] = {TOY_LOOP, TOY_SKIP, TOY_CALL, TOY_RESUME, TOY_LATCH};
    add_event((struct given_event){0});
    add_mapping((struct given_mapping){0});
    for (size_t i = 0; i < COUNT_OF(instructions); i++)
        add_samples(2, (struct given_sample){.ip = CODE + instructions[i]});
    assert_contains(convert_stored((struct storage){0}).out, "main:");
    toy_write("toy", (struct toy){.is_another_build = true});
    assert_refused("a.data toy", "in the middle of its instructions", "the binary that ran");
    toy_write("toy", (struct toy){.offset = 0x1800});
    assert_refused("a.data toy", "where it has no code", "the binary that ran");
}

TEST(a_binary_that_is_not_there_gets_a_list_of_what_is)
{
    add_laps_in("/bin/\033[31mother", NULL);
    write_recording("a.data", (struct storage){0});
    assert_refused("a.data toy", "toy: is not in a.data", "100%  /bin/\\x1b[31mother");
    add_mapping((struct given_mapping){.start = 0x10000});
    write_recording("a.data", (struct storage){0});
    assert_refused("a.data toy", "toy: has no samples in a.data", "longer run");
}

TEST(a_binary_without_debug_info)
{
    toy_write("toy.debug", (struct toy){.build_id = ID});
    toy_write("wrong.debug", (struct toy){.build_id = "12345678"});
    toy_write("toy", (struct toy){.build_id = ID, .is_stripped = true});
    add_laps_in("/bin/toy", NULL);
    write_recording("a.data", (struct storage){0});
    assert_refused("a.data toy", "has no debug info", "build it with -g");
    assert_refused("a.data toy --debug-binary=wrong.debug", "another build", ID_HEX);
    assert_laps(convert("a.data toy --debug-binary=toy.debug").out, 3);
    run("mkdir -p debug/.build-id/61; mv toy.debug debug/.build-id/61/%s.debug", &ID_HEX[2]);
    assert_laps(convert("a.data toy --debug-dir=debug").out, 3);
}

TEST(a_truncated_binary)
{
    add_laps_in("/bin/toy", NULL);
    write_recording("a.data", (struct storage){0});
    run("truncate -s -100 toy");
    assert_refused("a.data toy", "damaged or cut short", "build it again");
}

TEST(a_file_replaced_while_perf_ran_is_another_build)
{
    toy_write("toy", (struct toy){.build_id = ID});
    add_event((struct given_event){.branch_filter = ANY_BRANCH});
    add_build_id("/usr/local/bin/toy", ID);
    for (int i = 0; i < 2; i++) {
        add_mapping((struct given_mapping){PID + i, .inode = 50 + (uint64_t)i});
        add_laps(1U << i, (struct given_sample){.pid = PID + i});
    }
    struct outcome outcome = convert_stored((struct storage){0});
    assert_laps(outcome.out, 2);
    assert_contains(outcome.err, "33% in toy (replaced)");
}
