/* Finds the most likely values of quantities that are known only roughly, but must add up exactly. */
#pragma once

#include "base/parallel.h"

/* A positive unknown. About `value * cost` samples are expected of it, and `samples` were seen. */
struct quantity {
    double samples, cost;
    double trust; /* the most samples that it counts for, as its cost is only a guess */
    double value; /* a first guess, and then the answer */
};

/* Part of a sum that must be 0. */
struct term {
    uint32_t quantity;
    int32_t factor;
};

/* Zeroed, it is empty. */
struct balance {
    VECTOR(struct quantity) quantities;
    VECTOR(struct term) terms;
    struct u64_vector sum_ends;   /* in `terms` */
    struct u64_vector group_ends; /* in `sum_ends`. Groups share no quantity; the sums after the last may tie them. */
};

/* Each ends what was added since the last. */
void balance_end_sum(struct balance *balance);
void balance_end_group(struct balance *balance);
/* Takes time in step with the number of terms. */
void balance_solve(struct balance *balance, const struct workers *workers);
void balance_free(struct balance *balance);
