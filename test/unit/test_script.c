/* The text of `perf script`. */
#include "support/check.h"

#define MAP(pid, path) "PERF_RECORD_MMAP2 " pid "/" pid ": [0x401000(0x1000) @ 0x1000 08:01 1 0]: r-xp " path "\n"
#define BRANCHES \
    " 0x40100f/0x401001/P/-/-/0  0x401022/0x40100a/M/-/-/0  0x401005/0x401020/P/-/-/0  0x40100f/0x401001/P/-/-/0 \n"
#define LAP "          401001" BRANCHES
#define IN_CALLEE "\t          401001\n\t          40100a\n 0x40100f/0x401001/P/-/-/0  0x401003/0x40100a/P/-/-/0\n"

static struct outcome convert_text(const char *text, const char *edit, const char *options)
{
    AUTO_VECTOR struct buffer contents = {0};
    buffer_text(&contents, text);
    write_file("original", &contents);
    return run("<original %s >a.script; pgen --perfscript=a.script --binary=toy --format=text -o - %s", edit, options);
}

static const char *const edits[] = {
    "cat",
    "sed 's/$/\\r/'",
    "tr '\\n' '\\r'",
    "sed G",
    "sed 's/^[ \\t]*//; s/ *$//'",
    "sed 's/^/  /; s/  */\\t /g'",
    "sed '1i# captured on: today'",
    "sed '1s/^/\\xef\\xbb\\xbf/'",
    "head -c -1",
};

TEST(however_it_was_saved)
{
    for (size_t i = 0; i < COUNT_OF(edits); i++)
        assert_laps(convert_text(MAP("7", "/bin/toy") LAP "40\n" LAP BRANCHES, edits[i], "").out, 42);
}

TEST(call_chains_however_they_were_saved)
{
    for (size_t i = 0; i < COUNT_OF(edits); i++) {
        const char *text = MAP("7", "/bin/toy") IN_CALLEE "\n40\n" IN_CALLEE "\n\t            7f00\n\n" IN_CALLEE;
        assert_contains(convert_text(text, edits[i], "--skip-symbolization").out, "[main:3 @ main]\n  1\n  d-f:42\n");
    }
}

TEST(without_mappings_addresses_are_the_binarys_own)
{
    assert_laps(convert_text(LAP LAP, "sed s/401/1/g", "").out, 2);
}

TEST(another_program_at_the_same_addresses_is_not_counted)
{
    struct outcome outcome = convert_text(MAP("7", "/bin/toy") LAP MAP("8", "/bin/other") LAP LAP, "cat", "");
    assert_laps(outcome.out, 1);
    assert_contains(outcome.err, "add pid to `perf script -F`");
    outcome = convert_text(MAP("7", "/bin/toy") MAP("8", "/bin/other") "7" LAP "8" LAP "  7/9" LAP, "cat", "");
    assert_laps(outcome.out, 2);
    assert_lacks(outcome.err, "add pid");
}

TEST(processes_at_different_bases_all_count_and_pid_filters_their_samples)
{
    const char *text = MAP("7", "/bin/toy") MAP("8", "/bin/toy") LAP LAP LAP;
    assert_laps(convert_text(text, "sed '2s/0x401/0x901/; 3s/401/901/g'", "").out, 3);
    assert_laps(convert_text(text, "sed '2s/0x401/0x901/; 3s/401/901/g'", "--pid=7").out, 2);
}

TEST(forks_and_headers_with_more_fields)
{
    const char *text =
        "toy 7 1.5: " MAP("7", "/bin/toy") "toy 7 1.6: PERF_RECORD_FORK(8:8):(7:7)\n"
                                           "sh 7 1.7: PERF_RECORD_COMM exec: sh:7/7\n"
                                           "toy 8 1.8: 4001 cycles:u:" LAP
                                           "sh 9 1.9: " MAP("7", "/bin/sh") "sh 7 2.0: 4001 cycles:u:" LAP;
    assert_laps(convert_text(text, "cat", "").out, 1);
}

TEST(text_larger_than_a_batch)
{
    assert_laps(
        convert_text(MAP("7", "/bin/toy") LAP, "awk 'NR == 2 { for (i = 1; i < 50000; i++) print } 1'", "-j3").out,
        50000);
}

TEST(damage_is_reported)
{
    struct outcome outcome =
        convert_text(MAP("7", "/bin/toy") LAP "401001 0x40100f/0x401001/P/-/-/0 0x4010", "cat", "");
    assert_laps(outcome.out, 1);
    assert_contains(outcome.err, "dropped 1 damaged sample");
    convert_text(MAP("7", "/bin/toy") LAP, "sed 's/(0x1000)//'", "");
    assert_refused("a.script toy", "line 1 is not a record", "perf.data");
    convert_text(MAP("7", "/bin/toy") "401001\n", "cat", "");
    assert_refused("a.script toy", "no branch stacks", "-F pid,ip,brstack");
}

TEST(a_sample_that_occurred_no_times_is_none)
{
    assert_laps(convert_text(MAP("7", "/bin/toy") "0\n" LAP LAP, "cat", "").out, 1);
    convert_text(MAP("7", "/bin/toy") "0\n" LAP, "cat", "");
    assert_refused("a.script toy", "has no samples", "run longer");
}

TEST(fields_after_the_branches_are_passed_over)
{
    assert_laps(convert_text(MAP("7", "/bin/toy") LAP LAP, "sed '2s/$/ ABI:2 AX:0x1/; 3s/$/ insn: 48 89/'", "").out, 2);
}

TEST(each_sample_has_a_call_chain_or_not_by_itself)
{
    const char *many_laps = "awk 'NR == 2 { for (i = 1; i < 100; i++) print } 1'";
    assert_contains(convert_text(MAP("7", "/bin/toy") LAP IN_CALLEE, many_laps, "--skip-symbolization").out,
                    "[main:3 @ main]\n  1\n  d-f:1\n");
    struct outcome outcome = convert_text(MAP("7", "/bin/toy") "          401020\n" LAP, "cat", "");
    assert_laps(outcome.out, 1);
    assert_lacks(outcome.err, "contexts");
}
