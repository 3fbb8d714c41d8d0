/* Address spaces, by process and over time. */
#include "support/check.h"

#define ELSEWHERE UINT64_C(0x7f0000001000)
#define KERNEL_TEXT UINT64_C(0xffffffff81000000)
enum { HUGE_PAGE = 2 << 20 };

static void check_laps(uint64_t count)
{
    assert_laps(convert_stored((struct storage){0}).out, count);
}

TEST(concurrent_processes_at_different_bases)
{
    add_usual_start();
    add_mapping((struct given_mapping){200, .start = ELSEWHERE});
    add_laps(1, (struct given_sample){0});
    add_laps(2, (struct given_sample){.pid = 200, .code = ELSEWHERE});
    add_laps(4, (struct given_sample){.pid = 200});
    check_laps(3);
}

TEST(a_child_keeps_what_its_parent_had_when_it_forked)
{
    add_usual_start();
    add_fork(200, PID, 0);
    add_fork(300, 200, 0);
    add_mapping((struct given_mapping){.path = "/lib/other.so"});
    add_laps(1, (struct given_sample){0});
    add_laps(2, (struct given_sample){.pid = 200});
    add_laps(4, (struct given_sample){.pid = 300});
    check_laps(6);
}

TEST(exec_empties_the_address_space_and_nothing_else_does)
{
    add_usual_start();
    add_command(PID, "renamed", false);
    add_thread(PID, 101);
    add_exit(PID);
    add_laps(1, (struct given_sample){0});
    add_command(PID, "other", true);
    add_laps(2, (struct given_sample){0});
    check_laps(1);
}

TEST(a_reused_pid_starts_afresh)
{
    add_usual_start();
    add_laps(1, (struct given_sample){0});
    add_exit(PID);
    add_fork(PID, 50, 0);
    add_laps(2, (struct given_sample){0});
    check_laps(1);
}

TEST(a_sample_may_be_stored_before_the_records_that_it_needs)
{
    add_event((struct given_event){.branch_filter = ANY_BRANCH});
    add_laps(1, (struct given_sample){.pid = 200, .time = 900});
    add_fork(200, PID, 800);
    add_mapping((struct given_mapping){.time = 700});
    add_laps(2, (struct given_sample){.time = 600});
    check_laps(1);
}

TEST(without_times_the_order_of_the_file_decides)
{
    add_event((struct given_event){.branch_filter = ANY_BRANCH, .missing_fields = PERF_SAMPLE_TIME | PERF_SAMPLE_TID});
    add_mapping((struct given_mapping){0});
    add_laps(1, (struct given_sample){0});
    add_mapping((struct given_mapping){.path = "/lib/other.so"});
    add_laps(2, (struct given_sample){0});
    check_laps(1);
    assert_laps(convert_stored((struct storage){.compression = 81, .payload_size = 50}).out, 1);
}

TEST(one_library_at_several_addresses_over_time)
{
    add_usual_start();
    add_laps(1, (struct given_sample){0});
    add_mapping((struct given_mapping){.start = ELSEWHERE});
    add_laps(2, (struct given_sample){.code = ELSEWHERE});
    add_mapping((struct given_mapping){.path = "/lib/other.so"});
    add_laps(4, (struct given_sample){0});
    add_laps(8, (struct given_sample){.code = ELSEWHERE});
    check_laps(11);
}

TEST(the_remains_of_a_mapping_keep_their_offsets)
{
    add_event((struct given_event){.branch_filter = ANY_BRANCH});
    add_mapping((struct given_mapping){.start = CODE - 0x1000, .size = 0x2000, .has_offset_0 = true});
    add_mapping((struct given_mapping){.start = CODE - 0x1000, .path = "/lib/other.so"});
    add_laps(3, (struct given_sample){0});
    check_laps(3);
}

TEST(data_mappings_of_the_same_file_do_no_harm)
{
    add_usual_start();
    add_mapping((struct given_mapping){.start = CODE + 0x1000, .is_data = true});
    add_laps(3, (struct given_sample){0});
    add_laps(4, (struct given_sample){.code = CODE + 0x1000});
    check_laps(3);
    assert_laps(convert_stored((struct storage){.has_old_mmaps = true}).out, 3);
}

TEST(pages_of_64_kib_start_the_mapping_well_before_the_code)
{
    toy_write("toy", (struct toy){.address = 0x13440, .offset = 0x3440});
    add_event((struct given_event){.branch_filter = ANY_BRANCH});
    add_mapping((struct given_mapping){.start = 0xaaaa0000, .size = 0x10000, .has_offset_0 = true});
    add_laps(3, (struct given_sample){.code = 0xaaaa3440});
    check_laps(3);
}

TEST(code_copied_to_huge_pages_keeps_its_translation)
{
    static const char *const names[] = {"//anon", "/anon_hugepage (deleted)",
                                        "/dev/hugepages/libhugetlbfs.tmp.x (deleted)"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        fixture_reset();
        add_event((struct given_event){.branch_filter = ANY_BRANCH});
        add_mapping((struct given_mapping){.start = 0x400000, .size = UINT64_C(2) * HUGE_PAGE, .has_offset_0 = true});
        add_mapping((struct given_mapping){.start = 0x400000, .size = HUGE_PAGE, .offset = 0x400000, .path = names[i]});
        add_laps(3, (struct given_sample){.code = 0x401000});
        struct outcome outcome = convert_stored((struct storage){0});
        assert_laps(outcome.out, 3);
        assert_contains(outcome.err, "100% in toy");
    }
}

TEST(huge_pages_from_before_the_recording_are_inferred_from_either_neighbour)
{
    toy_write("toy", (struct toy){.address = 0x2000, .offset = 0x2000});
    for (int is_after = 0; is_after < 2; is_after++) {
        fixture_reset();
        add_event((struct given_event){.branch_filter = ANY_BRANCH});
        if (!is_after)
            add_mapping((struct given_mapping){.time = AT_START, .start = 0x3ff000, .offset = 0x1000});
        add_mapping((struct given_mapping){.time = AT_START, .start = 0x400000, .size = HUGE_PAGE, .path = "//anon"});
        if (is_after)
            add_mapping((struct given_mapping){.time = AT_START, .start = 0x600000, .offset = 0x2000 + HUGE_PAGE});
        add_laps(3, (struct given_sample){.code = 0x400000});
        check_laps(3);
    }
}

TEST(names_as_the_process_saw_them)
{
    static const char *const paths[] = {"/srv/my toy (deleted)", "/var/lib/docker/overlay2/1/merged/bin/my toy",
                                        "/memfd:my toy (deleted)"};
    run("mv toy 'my toy'");
    add_event((struct given_event){.branch_filter = ANY_BRANCH});
    for (int i = 0; i < 3; i++) {
        add_mapping((struct given_mapping){PID + i, .path = paths[i]});
        add_laps(1U << i, (struct given_sample){.pid = PID + i});
    }
    write_recording("a.data", (struct storage){0});
    assert_laps(convert("a.data 'my toy'").out, 7);
}

TEST(a_guest_at_the_same_addresses_is_not_the_host)
{
    add_usual_start();
    add_laps(1, (struct given_sample){0});
    add_laps(2, (struct given_sample){.mode = PERF_RECORD_MISC_GUEST_USER});
    check_laps(1);
}

static void write_kernel_recording(struct given_mapping mapping, uint64_t text)
{
    toy_write("vmlinux", (struct toy){.address = KERNEL_TEXT});
    fixture_reset();
    add_event((struct given_event){.branch_filter = PERF_SAMPLE_BRANCH_ANY | PERF_SAMPLE_BRANCH_KERNEL});
    mapping.pid = KERNEL;
    add_mapping(mapping);
    add_mapping((struct given_mapping){0});
    add_laps(3, (struct given_sample){.code = text, .mode = PERF_RECORD_MISC_KERNEL});
    add_laps(4, (struct given_sample){0});
    write_recording("a.data", (struct storage){.has_old_mmaps = true});
}

TEST(the_kernel_with_and_without_kaslr)
{
    for (uint64_t text = KERNEL_TEXT; text <= KERNEL_TEXT + 0x1e00000; text += 0x1e00000) {
        write_kernel_recording((struct given_mapping){.start = text, .offset = text, .path = "[kernel.kallsyms]_text"},
                               text);
        assert_laps(convert("a.data vmlinux").out, 3);
    }
}

TEST(an_old_kernel_mapping_has_only_its_offset_right)
{
    uint64_t text = KERNEL_TEXT + 0x200000;
    write_kernel_recording(
        (struct given_mapping){
            .has_start_0 = true, .size = UINT64_MAX, .offset = text + TOY_LEAF, .path = "[kernel.kallsyms]_stext"},
        text);
    assert_laps(convert("a.data vmlinux").out, 3);
}

TEST(hidden_kernel_addresses_are_named_as_the_cause)
{
    write_kernel_recording(
        (struct given_mapping){.has_start_0 = true, .has_offset_0 = true, .path = "[kernel.kallsyms]_text"},
        KERNEL_TEXT);
    assert_refused("a.data vmlinux", "hidden from perf", "kptr_restrict");
    assert_laps(convert("a.data toy").out, 4);
}

TEST(several_binaries_in_one_pass)
{
    write_kernel_recording(
        (struct given_mapping){.start = KERNEL_TEXT, .offset = KERNEL_TEXT, .path = "[kernel.kallsyms]_text"},
        KERNEL_TEXT);
    assert_contains(run("pgen toy a.data vmlinux --format=text -o profiles").err, "57% in toy, 43% in vmlinux");
    assert_laps(run("cat profiles/toy.prof").out, 4);
    assert_laps(run("cat profiles/vmlinux.prof").out, 3);
}

TEST(a_module_is_relocated_and_found_by_either_kind_of_name)
{
    static const char *const names[] = {"[my_module]", "/lib/modules/6.1/my-module.ko.xz"};
    const uint64_t base = UINT64_C(0xffffffffc0123000);
    const char *source = "int first(int x) { return x + 1; }\n\nint second(int x) { return x * 3; }\n";
    uint64_t second = strtoull(
        run("echo '%s' | cc -O2 -g -c -xc - -o my-module.ko && nm my-module.ko | grep second", source).out, NULL, 16);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        fixture_reset();
        add_event((struct given_event){0});
        add_mapping((struct given_mapping){KERNEL, .start = base, .has_offset_0 = true, .path = names[i]});
        add_samples(7, (struct given_sample){.ip = base + second, .mode = PERF_RECORD_MISC_KERNEL});
        write_recording("a.data", (struct storage){0});
        const char *profile = convert("a.data my-module.ko").out;
        assert_memory_equal(profile, "second:", strlen("second:"));
        assert_lacks(profile, "first");
        assert_contains(profile, "\n 0: ");
    }
}

TEST(jit_code_in_the_hole_that_a_library_left_is_not_that_library)
{
    run("mv toy libtoy.so");
    add_event((struct given_event){.branch_filter = ANY_BRANCH});
    add_mapping((struct given_mapping){.size = 0x40000, .path = "/lib/libtoy.so"});
    add_laps(1, (struct given_sample){0});
    add_mapping((struct given_mapping){.path = "//anon"});
    add_laps(2, (struct given_sample){0});
    write_recording("a.data", (struct storage){0});
    assert_laps(convert("a.data libtoy.so").out, 1);
}

TEST(an_idle_binary_among_several_gets_a_line_and_no_profile)
{
    toy_write("idle", (struct toy){.is_another_build = true});
    add_usual_start();
    add_laps(2, (struct given_sample){0});
    write_recording("a.data", (struct storage){0});
    struct outcome outcome = run("pgen a.data idle toy --format=text && cat *.prof");
    assert_laps(outcome.out, 2);
    assert_contains(outcome.err, "no profile for idle, which is not in the recording");
}
