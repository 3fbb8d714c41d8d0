/* The lines that end a run: where the samples went, what was left out and why, and whether they were enough. */
#pragma once

#include "profile/build/provenance.h"
#include "profile/count/census.h"

/* One line for each event in `used`, and one for all the others. `used` has a flag for each event of the census. */
void closing_add_events(struct buffer *lines, const struct census *census, const bool *used);
/* Binaries that got no profile, and those that no build id vouches for. */
void closing_add_targets(struct buffer *lines, const struct census *census);
void closing_add_shortfall(struct buffer *lines, const struct census *census);
void closing_add_execution(struct buffer *lines, const struct execution *execution);
void closing_add_provenance(struct buffer *lines, const struct provenance *provenance);
void closing_add_density(struct buffer *lines, const char *contents, double density, double enough);
/* For --show-density, in the words that scripts expect of llvm-profgen. */
void closing_add_density_report(struct buffer *lines, double density, uint64_t cutoff);
