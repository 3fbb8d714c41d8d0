/* Writes the perf.data that `perf record -b` would have written. Any thread may call. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { LBR_DEPTH = 32, MAX_STACK = 1 << 16 };
enum event { EVENT_BRANCHES = 1, EVENT_LOADS = 2 };

struct options {
    const char *path;
    uint64_t branch_period, load_period, max_samples;
    bool callchain, aarch64;
};

/* What a sample shows of a thread's past. */
struct history {
    uint64_t branch_count;
    struct {
        uint64_t from, to;
    } lbr[LBR_DEPTH];
    unsigned depth;
    uint64_t return_addresses[MAX_STACK];
};

bool recording_begin(const struct options *given);
/* Records the mappings of the file that holds `address`, unless that is done already. */
void recording_add_code(uint64_t address);
void recording_add_sample(enum event event, unsigned vcpu, const struct history *history, uint64_t ip,
                          uint64_t data_address);
void recording_end(void);
