/* Whether the debug info reaches the code that ran, and which compiler made that code. */
#pragma once

#include "profile/build/catalog.h"

/* Weights are executed bytes. */
struct provenance {
    uint64_t total;
    uint64_t undescribed, thin; /* in code with no debug info, and with too little */
    const char *hottest_lost;   /* the symbol with most of those two; NULL if there is none */
    const char *producer;       /* of the hottest function; never NULL */
};

/* Fails if so much has no usable debug info that a profile would mislead. */
MUST_USE struct error *provenance_check(struct provenance *provenance, const struct program *program,
                                        const struct source_map *source, const struct coverage *coverage);
/* The flags that mend what is lost. */
const char *provenance_cure(const struct provenance *provenance);
