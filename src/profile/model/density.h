/* Density: whether the functions that matter were sampled often enough for their counts to be trusted. */
#pragma once

#include "profile/model/sample_profile.h"

struct density_settings {
    uint64_t cutoff;  /* in millionths */
    double threshold; /* negative for the usual one */
    bool is_shown;
};

struct function_density {
    double density;
    uint64_t weight;
};

struct densities {
    VECTOR_FIELDS(struct function_density);
    bool is_by_block; /* executed bytes over size, as BOLT has it; or else by line, as llvm-profgen has it */
};

/* The density that functions with `cutoff` millionths of all the weight reach; 0 if there are none. Sorts them. */
double density_at_cutoff(struct densities *functions, uint64_t cutoff);
/* The density from which a profile is enough. */
double density_threshold(const struct densities *functions, const struct density_settings *settings);
/* "enough", or how much more to record. */
struct density_verdict {
    char text[128];
} density_verdict(double density, double enough);
/* A function's density is its mean body count, inlinees included, and its weight is their sum. */
struct densities densities_of_profile(const struct sample_profile *profile);
