/* How a profile's counts are spread, from which a compiler takes its thresholds for hot and cold. */
#pragma once

#include "profile/model/sample_profile.h"
#include "profile/model/settings.h"

enum { SUMMARY_CUTOFF_COUNT = 16, CUTOFF_SCALE = 1000000 };

/* The fewest, largest counts that make up `cutoff` millionths of the sum. Equal counts are taken together. */
struct summary_entry {
    uint64_t cutoff, smallest, how_many;
};

/* Over every body count, with zeros and inlinees. The contexts of one function count as one. */
struct summary {
    uint64_t sum, largest, largest_head, record_count, function_count;
    struct summary_entry entries[SUMMARY_CUTOFF_COUNT];
};

struct summary summary_compute(const struct sample_profile *profile);

struct thresholds {
    uint64_t cold, hot;
    uint64_t top; /* the smallest of the counts that make up a tenth of the sum */
};

struct thresholds summary_thresholds(const struct sample_profile *profile, const struct llvm_settings *settings);
