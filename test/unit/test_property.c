/* One logical recording gives one profile, in any container, field layout and record order, on any number of threads.
 */
#include "support/check.h"

enum { CASES = 60, STEPS = 80, PROCESSES = 5, SLOTS = 3 };

static uint64_t slot_address(uint64_t slot)
{
    return CODE + slot * 0x100000;
}

static uint64_t random_bits(uint64_t *random, uint64_t allowed)
{
    return random_below(random, UINT32_MAX) & allowed;
}

/* Adds a random history, and returns how many laps really ran in the toy. */
static uint64_t add_history(uint64_t *random)
{
    bool has_toy[PROCESSES][SLOTS] = {[0][0] = true};
    uint64_t laps = 1;
    add_mapping((struct given_mapping){0});
    add_laps(1, (struct given_sample){0});
    for (int step = 0; step < STEPS; step++) {
        uint64_t process = random_below(random, PROCESSES), other = random_below(random, PROCESSES),
                 slot = random_below(random, SLOTS);
        uint64_t kind = random_below(random, 12), count = 1 + random_below(random, step == 0 ? 20000 : 9);
        int pid = PID + (int)process;
        if (kind == 0 && other != process) {
            add_fork(pid, PID + (int)other, 0);
            memcpy(has_toy[process], has_toy[other], sizeof *has_toy);
        } else if (kind == 1) {
            add_command(pid, "new", true);
            memset(has_toy[process], 0, sizeof *has_toy);
        } else if (kind < 6) {
            has_toy[process][slot] = kind > 2;
            add_mapping(
                (struct given_mapping){pid, .start = slot_address(slot), .path = kind > 2 ? NULL : "/lib/other.so"});
        } else {
            add_laps(count, (struct given_sample){.pid = pid, .code = slot_address(slot), .callchain = {CODE, CODE}});
            laps += has_toy[process][slot] ? count : 0;
        }
    }
    return laps;
}

static struct storage random_storage(uint64_t *random)
{
    static const uint32_t compressions[] = {0, 0, 81, 83};
    struct storage storage = {.container = (enum container)random_below(random, 3)};
    storage.compression = compressions[random_below(random, COUNT_OF(compressions))];
    storage.payload_size = 200 + random_below(random, 50000);
    storage.is_big_endian = random_below(random, 3) == 0;
    storage.has_old_mmaps = random_below(random, 3) == 0;
    storage.attr_size = 96 + 8 * (uint32_t)random_below(random, 12);
    storage.extra_fields = random_bits(random, PERF_SAMPLE_ADDR | PERF_SAMPLE_READ | PERF_SAMPLE_CALLCHAIN |
                                                   PERF_SAMPLE_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_STREAM_ID |
                                                   PERF_SAMPLE_RAW | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER |
                                                   PERF_SAMPLE_WEIGHT | PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_IDENTIFIER);
    storage.shuffle_seed = random_below(random, 1000);
    return storage;
}

TEST(storage_never_shows_in_the_profile)
{
    for (uint64_t seed = 1; seed <= CASES; seed++) {
        uint64_t random = seed;
        fixture_reset();
        struct given_event event = {.read_format = random_bits(&random, 31)};
        event.branch_filter = ANY_BRANCH | random_bits(&random, PERF_SAMPLE_BRANCH_HW_INDEX | BRANCH_COUNTERS);
        event.missing_fields = random_bits(&random, PERF_SAMPLE_PERIOD);
        add_event(event);
        if (random_below(&random, 2))
            add_event((struct given_event){.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY});
        uint64_t laps = add_history(&random);
        for (int copy = 0; copy < 3; copy++) {
            run("rm -rf a.data");
            write_recording("a.data", random_storage(&random));
            assert_laps(
                run("pgen a.data toy --format=text -o - -j%d --ignore-stack-samples", 1 + (int)random_below(&random, 8))
                    .out,
                laps);
        }
    }
}
