/* Density: whether the functions that matter were sampled often enough for their counts to be trusted. */
#pragma once

#include "profile/model/sample_profile.h"

struct function_density {
    double density;
    uint64_t weight;
};

struct densities {
    VECTOR_FIELDS(struct function_density);
};

/* The density that functions with `cutoff` millionths of all the weight reach; 0 if there are none. Sorts them. */
double density_at_cutoff(struct densities *functions, uint64_t cutoff);
/* A function's density is its mean body count, inlinees included, and its weight is their sum. */
double density_of_profile(const struct sample_profile *profile, uint64_t cutoff);
