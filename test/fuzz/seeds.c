/* Writes the toy and some small recordings to $SEEDS, for the fuzzers to start from. */
#include "support/check.h"

TEST(write_seeds)
{
    add_event((struct given_event){"cpu_core/cycles/", .branch_filter = ANY_BRANCH, .read_format = 15});
    add_event((struct given_event){"cpu-clock", PERF_TYPE_SOFTWARE});
    add_command(PID, "toy", true);
    add_mapping((struct given_mapping){KERNEL, .path = "[kernel.kallsyms]_text"});
    add_mapping((struct given_mapping){.build_id = "12345678"});
    add_mapping((struct given_mapping){.path = "//anon"});
    add_build_id("/usr/local/bin/toy", "12345678");
    add_fork(101, PID, 0);
    add_laps(2, (struct given_sample){.callchain = {PERF_CONTEXT_USER, CODE + TOY_LEAF, CODE + TOY_RESUME}});
    add_samples(1, (struct given_sample){1, 101, .ip = CODE + TOY_LEAF});
    add_record(70, 1, (uint64_t[]){1}, 0);
    add_record(71, 1, (uint64_t[]){8}, 8);
    run("mkdir perfdata elf");
    for (unsigned i = 0; i < 16; i++) {
        AUTO_FREE char *path = memory_printf("perfdata/%u", i);
        write_recording(
            path,
            (struct storage){i & 1 ? PIPE : PLAIN_FILE, i & 2 ? 81 + (i & 4) / 2 : 0, .is_big_endian = i & 4,
                             .extra_fields = i & 8 ? PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_READ | PERF_SAMPLE_RAW : 0});
    }
    toy_write("toy", (struct toy){.build_id = "12345678"});
    toy_write("elf/toy", (struct toy){.offset = 0x80, .build_id = "12345678"});
    assert_int_equal(run("cp -r . \"$SEEDS\"").status, 0);
}
