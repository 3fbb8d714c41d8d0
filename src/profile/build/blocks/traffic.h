/* How control moved between the blocks of the sampled routines, and how densely each was sampled. */
#pragma once

#include "profile/build/blocks/routines.h"
#include "profile/model/density.h"

/* A taken branch other than a return, or the step from a block's last instruction into the next block. */
struct transfer {
    uint64_t from, to; /* either may be OUTSIDE */
    uint64_t count, misses;
};

/* What the consumer makes of a routine. Each loses what the one before it loses, and more. */
enum standing { ROUTINE_COUNTS, ROUTINE_HAS_NO_DENSITY, ROUTINE_HAS_NO_CASES, ROUTINE_HAS_NO_BLOCKS };

struct routine_load {
    uint64_t executed_bytes;
    uint64_t weight; /* its plain samples, or else the transfers that start in it */
    enum standing standing;
};

struct traffic {
    struct routines routines;
    struct routine_load *loads;        /* by routine */
    VECTOR(struct transfer) transfers; /* by `from`, then `to`; none without runs */
};

/* Which routines count, and how. */
struct traffic_rules {
    enum standing (*judge)(const struct program *program, const struct routine *routine); /* NULL if all count */
    bool keeps_parts_apart; /* from their functions, for density */
};

struct traffic traffic_measure(const struct program *program, const struct counts *counts, struct traffic_rules rules);
/* For plain samples: adds the transfers that inference finds. Returns the runs and branches, which the caller frees. */
struct flow traffic_infer(struct traffic *traffic, const struct program *program, const struct counts *counts);
/* By routine: executed bytes over size. */
struct densities traffic_densities(const struct traffic *traffic, struct traffic_rules rules);
void traffic_free(struct traffic *traffic);
