#include "perfdata/timeline.h"
#include "support/check.h"

enum { STEPS = 400, PROCESSES = 4, ADDRESSES = 64 };

/* The plain way: a copy of everything at every time. 0 is unmapped. */
static uint16_t model[STEPS + 1][PROCESSES][ADDRESSES];

static void change_both(struct timeline *timeline, uint16_t time, uint64_t *random)
{
    memcpy(model[time], model[time - 1], sizeof model[time]);
    uint32_t pid = (uint32_t)random_below(random, PROCESSES), parent = (uint32_t)random_below(random, PROCESSES);
    uint64_t kind = random_below(random, 20), start = random_below(random, ADDRESSES);
    uint64_t end = start + random_below(random, MIN(ADDRESSES - start, 12) + 1);
    if (kind == 0) {
        timeline_clear(timeline, pid, time);
        memset(model[time][pid], 0, sizeof model[time][pid]);
    } else if (kind == 1) {
        timeline_copy(timeline, pid, time, parent);
        memmove(model[time][pid], model[time][parent], sizeof model[time][pid]);
    } else {
        if (kind < 6)
            timeline_erase(timeline, pid, time, start, end);
        else
            timeline_assign(timeline, pid, time, (struct region){.start = start, .end = end, .value = time});
        for (uint64_t address = start; address < end; address++)
            model[time][pid][address] = kind < 6 ? 0 : time;
    }
}

TEST(every_past_state_stays_as_it_was)
{
    for (uint64_t seed = 1; seed <= 10; seed++) {
        CLEANUP(timeline_free) struct timeline timeline = {0};
        uint64_t random = seed;
        for (int time = 1; time <= STEPS; time++)
            change_both(&timeline, (uint16_t)time, &random);
        for (size_t cell = 0; cell < sizeof model / sizeof(uint16_t); cell++) {
            size_t address = cell % ADDRESSES, pid = cell / ADDRESSES % PROCESSES, time = cell / ADDRESSES / PROCESSES;
            struct moment moment = timeline_at(&timeline, (uint32_t)pid, time);
            const struct region *region = region_find(moment.regions, address);
            assert_int_equal(region ? region->value : 0, model[time][pid][address]);
            assert_true(moment.first <= time && time <= moment.last);
        }
    }
}

static size_t height(const struct region *region)
{
    size_t lower = region ? height(region->lower) : 0, higher = region ? height(region->higher) : 0;
    return region ? 1 + MAX(lower, higher) : 0;
}

TEST(mappings_in_rising_order_make_a_shallow_tree)
{
    CLEANUP(timeline_free) struct timeline timeline = {0};
    for (uint64_t i = 0; i < 20000; i++)
        timeline_assign(&timeline, 1, i, (struct region){.start = i << 12, .end = (i + 1) << 12});
    assert_in_range(height(timeline_at(&timeline, 1, UINT64_MAX).regions), 15, 60);
}
