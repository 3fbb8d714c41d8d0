/* All that is known about one binary and what ran in it, from which any source-level profile is built. */
#pragma once

#include "elf/probes.h"
#include "profile/build/provenance.h"
#include "profile/model/settings.h"

struct vtable_load {
    uint64_t instruction, count;
    const char *vtable;
};

struct study {
    struct program *program;
    const struct llvm_settings *settings;
    const struct counts *counts;
    struct execution execution;
    struct coverage coverage;
    struct catalog catalog;
    struct provenance provenance;
    struct probes probes; /* of the catalog's functions, if they are used */
    VECTOR(struct vtable_load) vtable_loads;
    bool uses_probes, is_flow_sensitive;
};

/* Needs no debug info. */
void study_begin(struct study *study, struct program *program, const struct counts *counts,
                 const struct llvm_settings *settings);
/* Keeps the accesses that read a vtable. Call it before the next. */
void study_add_accesses(struct study *study, const struct accesses *accesses);
/* Reads the debug info and the probes of the code that ran. */
MUST_USE struct error *study_read_source(struct study *study);
/* How contexts that are addresses are shortened. */
struct context_limits study_address_limits(const struct study *study);
void study_free(struct study *study);
