/* Each stated limit has a quick refusal, in little memory; just below it, things work. */
#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include "elf/dwarf/source_map.h"
#include "perfdata/event.h"
#include "support/check.h"

/* Sanitizers reserve terabytes of address space, which `ulimit -v` would forbid. */
static void assert_limit(const char *message, unsigned megabytes)
{
    struct outcome outcome = run("%s %u; pgen -j2 a.data toy", IS_SANITIZED ? ":" : "ulimit -v", megabytes << 10);
    assert_contains(outcome.err, message);
    assert_int_equal(outcome.status, 1);
}

#if !IS_SANITIZED /* a sanitizer has a heap of its own */
static void allocate_together(void *barrier, size_t index, unsigned worker)
{
    (void)index, (void)worker;
    AUTO_FREE char *text = memory_printf("something");
    pthread_barrier_wait(barrier);
}

static long reserved_megabytes(void)
{
    return strtol(run("grep VmSize /proc/%d/status | tr -dc 0-9", getpid()).out, NULL, 10) >> 10;
}

TEST(under_an_address_limit_threads_reserve_only_their_stacks)
{
    enum { THREADS = 8 };
    struct rlimit limit;
    assert_int_equal(getrlimit(RLIMIT_AS, &limit), 0);
    assert_int_equal(setrlimit(RLIMIT_AS, &(struct rlimit){MIN(limit.rlim_cur, UINT64_C(1) << 60), limit.rlim_max}), 0);
    memory_heed_address_limit();
    assert_int_equal(setrlimit(RLIMIT_AS, &limit), 0);
    long before = reserved_megabytes();
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, THREADS);
    parallel_each(&(struct workers){.count = THREADS}, THREADS, allocate_together, &barrier);
    assert_in_range(reserved_megabytes() - before, 1, 63);
}
#endif

static void write_both(struct toy toy)
{
    toy_write("toy", toy);
    fixture_reset();
    add_usual_start();
    add_laps(1, (struct given_sample){0});
    write_recording("a.data", (struct storage){0});
}

TEST(events)
{
    write_both((struct toy){0});
    for (uint64_t i = 1; i < MAX_EVENTS; i++)
        add_event((struct given_event){.type = PERF_TYPE_TRACEPOINT, .config = i});
    assert_laps(convert_stored((struct storage){0}).out, 1);
    add_event((struct given_event){0});
    write_recording("a.data", (struct storage){0});
    assert_limit("more than 8192 events", 100);
}

TEST(inline_depth)
{
    write_both((struct toy){.extra_inline_depth = MAX_INLINE_DEPTH - 1});
    assert_contains(convert("a.data toy").out, "          2: square:3\n");
    write_both((struct toy){.extra_inline_depth = MAX_INLINE_DEPTH});
    assert_limit("inlined more than 1024 deep", 100);
}

TEST(size_of_code)
{
    write_both((struct toy){.code_size = UINT64_C(5) << 30});
    assert_limit("over 4 GiB", 100);
}

TEST(size_of_an_inflated_section)
{
    write_both((struct toy){.inflated_size = UINT64_C(17) << 30});
    assert_limit("more than 16 GiB", 100);
    write_both((struct toy){.inflated_size = UINT64_C(15) << 30});
    assert_limit("cannot read its .debug_info", 100);
}

/* Compressed records can be strung together, so a small file can inflate to any number of mappings. */
TEST(size_of_the_mapping_records)
{
    static char long_path[60000];
    memset(long_path, 'x', sizeof long_path - 1);
    add_event((struct given_event){0});
    for (int i = 0; i < 9000; i++)
        add_mapping((struct given_mapping){.path = long_path});
    write_recording("a.data", (struct storage){.compression = 81, .payload_size = 1 << 20});
    assert_limit("more than 512 MiB of mapping", 1500);
    if (!IS_SANITIZED)
        assert_limit("out of memory", 100);
}
