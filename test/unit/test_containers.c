/* However perf stored a recording, it reads the same. */
#include "support/check.h"

static void add_ten_laps(void)
{
    add_usual_start();
    add_laps(10, (struct given_sample){0});
}

static void check_stored(struct storage storage)
{
    fixture_reset();
    add_ten_laps();
    struct outcome outcome = convert_stored(storage);
    assert_laps(outcome.out, 10);
    assert_lacks(outcome.err, "cut short");
}

TEST(attrs_of_any_size)
{
    for (uint32_t size = 80; size <= 256; size += 8)
        check_stored((struct storage){.attr_size = size});
}

TEST(the_oldest_attr_has_no_branch_filter_and_so_complete_stacks)
{
    check_stored((struct storage){.attr_size = 64, .has_old_mmaps = true, .has_no_trailers = true});
}

TEST(a_pipe_from_a_file_or_standard_input)
{
    check_stored((struct storage){.container = PIPE});
    assert_laps(convert("- toy <a.data").out, 10);
    assert_laps(run("cat a.data | pgen --format=text -o - toy -").out, 10);
}

TEST(a_pipe_may_end_in_the_text_that_perf_printed)
{
    check_stored((struct storage){.container = PIPE});
    run("echo '[ perf record: Captured and wrote 0.000 MB - ]' >>a.data");
    struct outcome outcome = convert("a.data toy");
    assert_laps(outcome.out, 10);
    assert_lacks(outcome.err, "cut short");
}

TEST(both_kinds_of_compressed_record_with_straddling)
{
    check_stored((struct storage){.compression = 81, .payload_size = 37});
    check_stored((struct storage){.compression = 83, .payload_size = 37, .container = PIPE});
}

TEST(one_payload_may_inflate_to_many_batches)
{
    add_usual_start();
    add_laps(50000, (struct given_sample){0});
    assert_laps(convert_stored((struct storage){.compression = 81, .payload_size = 3 << 20}).out, 50000);
}

TEST(a_threads_folder_by_its_name_or_its_data_file)
{
    check_stored((struct storage){.container = FOLDER});
    assert_laps(convert("a.data/data toy").out, 10);
    check_stored((struct storage){.container = FOLDER, .compression = 81});
}

TEST(big_endian_with_either_word_size)
{
    for (int is_32_bit = 0; is_32_bit < 2; is_32_bit++) {
        check_stored((struct storage){.is_big_endian = true, .is_32_bit = is_32_bit});
        assert_contains(run("pgen show a.data").out, "host: testhost");
    }
}

TEST(a_32_bit_machine_has_its_kernel_at_low_addresses)
{
    add_event((struct given_event){0});
    add_mapping(
        (struct given_mapping){KERNEL, .start = 0xc1000000, .size = 0x800000, .path = "[kernel.kallsyms]_text"});
    add_mapping((struct given_mapping){.start = 0x8049000});
    add_samples(3, (struct given_sample){.ip = 0x8049000 + TOY_LEAF});
    add_samples(1, (struct given_sample){.ip = 0xc1000100, .mode = PERF_RECORD_MISC_KERNEL});
    struct outcome outcome = convert_stored((struct storage){.is_32_bit = true});
    assert_contains(outcome.err, "75% in toy, 25% in the kernel");
    assert_leaf_hits("a.data toy", 3, 0);
}

TEST(unknown_records_and_payloads_are_skipped)
{
    add_ten_laps();
    add_record(55, 2, (uint64_t[]){1, 2}, 0);
    add_record(66, 1, (uint64_t[]){13}, 16); /* tracing data, padded to 8 */
    add_record(32769, 0, NULL, 200000);      /* simpleperf's kernel symbols, with a 32-bit size */
    add_laps(5, (struct given_sample){0});
    assert_laps(convert_stored((struct storage){0}).out, 15);
}

TEST(simpleperf_adds_event_ids_in_a_record)
{
    add_event((struct given_event){.missing_fields = PERF_SAMPLE_PERIOD});
    add_event((struct given_event){.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY});
    add_mapping((struct given_mapping){0});
    add_record(32774, 3, (uint64_t[]){1, 0, 9999}, 0);
    add_record(PERF_RECORD_SAMPLE, 4, (uint64_t[]){9999, CODE + TOY_LEAF, PID, 1000000}, 0);
    convert_stored((struct storage){0});
    assert_leaf_hits("a.data toy", 1, 0);
}

/* Threads guess where records start. Here nearly every guess is wrong. */
TEST(samples_that_hold_what_looks_like_records)
{
    static struct perf_event_header decoys[4000];
    for (size_t i = 0; i < COUNT_OF(decoys); i++)
        decoys[i] = (struct perf_event_header){PERF_RECORD_SAMPLE, 0, sizeof *decoys};
    add_usual_start();
    add_laps(400, (struct given_sample){.raw = {decoys, sizeof decoys}});
    struct outcome outcome = convert_stored((struct storage){.extra_fields = PERF_SAMPLE_RAW});
    assert_laps(outcome.out, 400);
    assert_contains(outcome.err, "400 samples");
}

/* After a quiet start, the rest is presumed to hold only samples. */
TEST(what_comes_late_in_a_long_recording_still_counts)
{
    enum { LAPS = 60000, MOVED = 1 << 24 };
    static const uint64_t lost[] = {0, 7};
    for (int has_mapping = 0; has_mapping < 2; has_mapping++) {
        fixture_reset();
        add_usual_start();
        add_laps(LAPS, (struct given_sample){0});
        add_thread(PID, PID + 1);
        add_record(PERF_RECORD_LOST, COUNT_OF(lost), lost, 0);
        if (has_mapping)
            add_mapping((struct given_mapping){.start = CODE + MOVED});
        add_laps(LAPS / 2, (struct given_sample){.code = has_mapping ? CODE + MOVED : CODE});
        for (enum container container = PLAIN_FILE; container <= PIPE; container++) {
            struct outcome outcome = convert_stored((struct storage){container});
            assert_laps(outcome.out, 90000);
            assert_contains(outcome.err, "90,000 samples");
            assert_contains(outcome.err, "perf lost 7 records");
        }
    }
    assert_string_equal(run("find a.data -size +8M").out, "a.data\n");
    assert_laps(run("truncate -s -9 a.data && pgen a.data toy --format=text -o -").out, 89999);
}

TEST(a_killed_perf_loses_only_its_last_record)
{
    add_ten_laps();
    write_recording("a.data", (struct storage){.is_killed = true});
    run("truncate -s -5 a.data");
    struct outcome outcome = convert("a.data toy");
    assert_laps(outcome.out, 9);
    assert_contains(outcome.err, "a.data is cut short");
}

TEST(a_crash_may_leave_zeros_at_the_end)
{
    add_ten_laps();
    write_recording("a.data", (struct storage){.is_killed = true});
    run("truncate -s +1M a.data");
    assert_laps(convert("a.data toy").out, 10);
}

TEST(a_copy_truncated_anywhere_gives_whole_laps_or_a_message)
{
    add_ten_laps();
    write_recording("whole", (struct storage){0});
    for (int size = 20, most_laps = 0; size < 2000; size += 61) {
        struct outcome outcome = run("head -c %d whole >a.data; pgen a.data toy --format=text -o -", size);
        assert_contains(outcome.err, "cut ");
        assert_int_equal(outcome.status, size < 256 + 112 + 144);
        if (outcome.status == 0) {
            most_laps = MIN((size - 256 - 112) / 144, 10);
            assert_laps(outcome.out, (uint64_t)most_laps);
        }
    }
}

TEST(a_truncated_compressed_stream)
{
    add_ten_laps();
    write_recording("a.data", (struct storage){.compression = 81, .payload_size = 100, .is_killed = true});
    run("truncate -s -10 a.data");
    struct outcome outcome = convert("a.data toy");
    assert_laps(outcome.out, 9);
    assert_contains(outcome.err, "cut short");
}

TEST(damage_in_the_middle_is_refused)
{
    add_ten_laps();
    write_recording("a.data", (struct storage){0});
    run("dd if=/dev/zero of=a.data bs=1 seek=512 count=8 conv=notrunc");
    assert_refused("a.data toy", "no valid record at offset 512", "record again");
    write_recording("a.data", (struct storage){.compression = 81});
    run("dd if=/dev/zero of=a.data bs=1 seek=264 count=4 conv=notrunc");
    assert_refused("a.data toy", "is damaged", "zstd says");
}

TEST(a_sample_whose_counts_overrun_it_is_dropped_and_reported)
{
    add_ten_laps();
    add_record(PERF_RECORD_SAMPLE, 5, (uint64_t[]){CODE, PID, 1000000, 1, UINT64_MAX / 8}, 0);
    struct outcome outcome = convert_stored((struct storage){0});
    assert_laps(outcome.out, 10);
    assert_contains(outcome.err, "dropped 1 damaged sample\n");
}

TEST(files_that_are_no_recording)
{
    run("printf PERFFILE >old; : >empty; echo hello >text; gzip <text >packed; mkdir folder");
    assert_refused("old toy", "version 1", "newer perf");
    assert_refused("empty toy", "empty: is empty", "record again");
    assert_refused("text toy", "neither a perf.data recording nor an ELF binary", "perf record");
    assert_refused("packed toy", "compressed with gzip", "gzip -dc packed | pgen -");
    assert_refused("folder toy", "is a folder", "--threads");
    assert_refused("absent toy", "absent: cannot open", "No such file");
}
