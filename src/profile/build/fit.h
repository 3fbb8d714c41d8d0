/* Holding samples against the code that they are said to come from. */
#pragma once

#include "profile/count/counts.h"
#include "profile/count/program.h"

/* AMD CPUs may report a fused compare and jump at the compare. Moves such sources to the jump. */
void fit_mend_fused_branches(struct counts *counts, const struct program *program);
/* For want of a build id: fails if the samples plainly come from other code. */
MUST_USE struct error *fit_check(const struct counts *counts, const struct program *program);
/* The error for that; `evidence` says how many of what do not fit. */
MUST_USE struct error *fit_failure(const struct program *program, uint64_t misfits, uint64_t total,
                                   const char *evidence);
