/* Which of a binary's variables and string literals are hot, and which are known to be cold. */
#pragma once

#include "profile/count/counts.h"
#include "profile/count/program.h"
#include "profile/model/memory_profile.h"

struct data_verdict {
    uint64_t samples;        /* in variables and literals */
    uint64_t samples_needed; /* to call the rest cold */
};

MUST_USE struct error *data_profile_add(struct memory_profile *profile, struct data_verdict *verdict,
                                        const struct accesses *accesses, struct program *program);
