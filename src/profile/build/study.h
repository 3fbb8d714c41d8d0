/* All that is known about one binary and what ran in it, from which any source-level profile is built. */
#pragma once

#include "elf/probes.h"
#include "profile/build/blocks/traffic.h"
#include "profile/build/provenance.h"
#include "profile/model/settings.h"

struct vtable_load {
    uint64_t instruction, count;
    const char *vtable;
};

/* Compilers differ in how they name functions and tell apart the blocks on a line. */
enum dialect { FOR_LLVM, FOR_GCC, FOR_GCC_WITHOUT_DISCRIMINATORS };

struct study {
    struct program *program;
    const struct llvm_settings *settings;
    const struct counts *counts;
    struct execution execution;
    struct coverage coverage;
    struct traffic traffic; /* once the blocks are followed */
    struct catalog catalog;
    struct provenance provenance;
    struct probes probes; /* of the catalog's functions, if they are used */
    VECTOR(struct vtable_load) vtable_loads;
    enum dialect dialect;
    bool uses_probes, is_flow_sensitive;
};

/* Needs no debug info. */
void study_begin(struct study *study, struct program *program, const struct counts *counts,
                 const struct llvm_settings *settings);
/* Keeps the accesses that read a vtable. Call it before the next. */
void study_add_accesses(struct study *study, const struct accesses *accesses);
/* Measures the traffic. Plain samples, each a run of one instruction so far, give way to the runs that they imply. */
void study_follow_blocks(struct study *study);
/* Does that if there are only plain samples, and reads the debug info and the probes of the code that ran. */
MUST_USE struct error *study_read_source(struct study *study);
/* Fails if no code ran, or if the profile is empty. It may be NULL. */
MUST_USE struct error *study_check_profile(const struct study *study, const struct sample_profile *profile);
/* How contexts that are addresses are shortened. */
struct context_limits study_address_limits(const struct study *study);
void study_free(struct study *study);
