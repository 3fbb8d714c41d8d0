/* The command line, `pgen show`, and keeping users' files safe. */
#include <unistd.h>

#include "support/check.h"

static void write_laps(void)
{
    add_usual_start();
    add_laps(1000, (struct given_sample){0});
    write_recording("a.data", (struct storage){0});
}

TEST(the_ordinary_run_needs_no_option)
{
    toy_write("toy", (struct toy){.build_id = "12345678"});
    add_build_id("/usr/local/bin/toy", "12345678");
    write_laps();
    assert_string_equal(run("pgen toy a.data").err,
                        "1,000 samples with branch stacks (cycles); 100% in toy\n"
                        "2 functions, density 666.7 (enough)\n"
                        "wrote toy.prof; use it with: clang -flto=thin -fuse-ld=lld -fprofile-sample-use=toy.prof\n");
    assert_string_equal(run("umask 027; pgen -q a.data toy 2>&1; ls -A; stat -c %%a toy.prof").out,
                        "a.data\ntoy\ntoy.prof\n640\n");
    assert_contains(run("pgen a.data toy -o 'a;b'").err, "-fprofile-sample-use='a;b'\n");
}

TEST(help_and_version)
{
    assert_contains(run("pgen --help").out, "--format=FORMAT");
    assert_string_equal(run("pgen --version").out, "pgen " PGEN_VERSION "\n");
}

TEST(bad_usage_is_status_2)
{
    static const char *const cases[][2] = {
        {"", "give a recording and a binary"},
        {"toy", "give a recording too"},
        {"a.data", "100%  /usr/local/bin/toy"},
        {"a.data toy --bogus", "unknown option --bogus"},
        {"a.data toy -o", "-o needs a value"},
        {"a.data toy -j0", "from 1 to"},
        {"a.data toy -j 2x", "not '2x'"},
        {"a.data toy --pid=1,", "not '1,'"},
        {"a.data toy --format=pdf", "there are: extbinary, text"},
        {"a.data toy --json", "pgen show"},
        {"a.data toy --use-offset=maybe", "takes 0 or 1"},
        {"a.data toy -show-disassembly-only", "--show-disassembly-only is not supported"},
        {"toy --llvm-sample-profile=old.prof", "--llvm-sample-profile is not supported"},
        {"show", "show takes one"},
    };
    write_laps();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct outcome outcome = run("pgen %s", cases[i][0]);
        assert_contains(outcome.err, cases[i][1]);
        assert_int_equal(outcome.status, 2);
    }
}

TEST(show_lists_events_processes_and_binaries)
{
    add_event((struct given_event){"cycles:u", .branch_filter = ANY_BRANCH});
    add_command(PID, "a\"\033b", true);
    add_mapping((struct given_mapping){.build_id = "12345678"});
    add_fork(101, PID, 0);
    add_laps(3, (struct given_sample){0});
    add_samples(1, (struct given_sample){.pid = 101, .ip = 5});
    write_recording("a.data", (struct storage){0});
    assert_string_equal(run("pgen show a.data").out,
                        "a.data: 4 samples\n"
                        "  host: testhost\n"
                        "\nEvents\n"
                        "              4 100%  cycles:u  (instruction addresses, branch stacks)\n"
                        "\nProcesses\n"
                        "              3  75%      100  a\"\\x1bb\n"
                        "              1  25%      101  a\"\\x1bb\n"
                        "\nBinaries\n"
                        "              3  75%  /usr/local/bin/toy  3132333435363738\n"
                        "              1  25%  [unmapped]\n");
    const char *json = run("pgen show --json a.data").out;
    assert_contains(json, "{\n  \"samples\": 4,\n");
    assert_contains(json, "\"command\": \"a\\u0022\\u001bb\"");
    assert_contains(json, "\"share\": 0.75");
}

TEST(an_input_is_never_overwritten)
{
    write_laps();
    run("ln -s toy link; ln a.data toy.prof");
    assert_refused("a.data toy -o link", "link: is an input", "-o");
    assert_refused("a.data toy", "toy.prof: is an input", "-o");
    assert_refused("- toy -o a.data <a.data", "a.data: is an input", "-o");
}

TEST(symlinks_and_devices_are_written_through)
{
    write_laps();
    assert_laps(
        run("echo old >real; ln -s real link; pgen a.data toy --format=text -o link; test -L link && cat real").out,
        1000);
    assert_refused("a.data toy -o /dev/full", "No space left", "-o");
    assert_refused("a.data toy -o - >/dev/full", "standard output", "No space left");
}

/* Runs `script` with an old profile in place, and returns what it printed. */
static const char *check_old_profile_survives(const char *script, int status)
{
    write_laps();
    struct outcome outcome =
        run("echo old >toy.prof; mkfifo fifo; (%s) 2>&1 | cat >&2; ls -A; cat toy.prof; exit $(cat ../status)", script);
    assert_string_equal(outcome.out, "a.data\nfifo\ntoy\ntoy.prof\nold\n");
    assert_int_equal(outcome.status, status);
    return outcome.err;
}

TEST(a_full_disk_leaves_the_old_profile)
{
    assert_contains(
        check_old_profile_survives("(ulimit -f 0; TMPDIR=/nonexistent exec pgen a.data toy); echo $? >../status", 1),
        "toy.prof: cannot write");
}

TEST(a_read_only_folder_leaves_the_old_profile)
{
    AUTO_FREE char *script = memory_printf("chmod a-w .; %s pgen a.data toy; echo $? >../status",
                                           geteuid() == 0 ? "setpriv --bounding-set=-dac_override" : "");
    assert_contains(check_old_profile_survives(script, 1), "Permission denied");
}

/* Opening the fifo returns once pgen has mapped the operands before it. */
TEST(ctrl_c_leaves_the_old_profile)
{
    check_old_profile_survives(
        "env --default-signal=INT pgen toy a.data fifo & exec 4>fifo; kill -INT $!; wait $!; echo $? >../status", 130);
}

TEST(an_input_that_shrinks_leaves_the_old_profile)
{
    const char *script = "pgen toy fifo & exec 4>fifo; : >toy; cat a.data >&4; exec 4>&-; wait $!; echo $? >../status";
    assert_contains(check_old_profile_survives(script, 1), "an input shrank");
}

TEST(a_long_run_on_a_terminal_shows_a_bar_and_erases_it)
{
    write_laps();
    /* The second recording is opened anew when its turn comes, and by then it is a fifo that makes pgen wait. */
    const char *out =
        run("cp a.data b.data; mkfifo first second; script -qec 'pgen b.data first toy' /dev/null & exec 4>first; "
            "mv second b.data; cat a.data >&4; exec 4>&-; sleep 1; cat a.data >b.data; wait")
            .out;
    assert_contains(out, "\rreading  [");
    assert_contains(out, "\r\033[K2,000 samples");
}

TEST(the_command_line_of_llvm_profgen)
{
    static const char *const spellings[] = {
        "--binary=toy --perfdata=a.data --output=out --format=text",
        "-binary toy -pd a.data -o=out -format text -trim-cold-profile=false --use-md5=0",
    };
    write_laps();
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        assert_laps(run("rm -f out; pgen %s; cat out", spellings[i]).out, 1000);
    assert_string_equal(
        run("pgen --binary=toy --pd=a.data -o out --show-density --profile-density-cutoff-hot=100000").out,
        "Functions with density >= 1000.0 account for 10.00% total sample counts.\n");
    assert_contains(run("pgen toy a.data --profile-density-threshold=2000").err, "record 3.0 times as long");
    assert_lacks(run("pgen --help").out, "csspgo");
    assert_contains(run("pgen --help-hidden").out, "--csspgo-preinliner");
}
