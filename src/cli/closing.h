/* The lines that end a run: where the samples went, what was left out and why, and whether they were enough. */
#pragma once

#include "profile/build/provenance.h"
#include "profile/count/census.h"

enum event_use { USED_FOR_COUNTS = 1, USED_FOR_DATA = 2 };

/* One line for each event that was used, and one for all the others. `uses` goes with the events of the census. */
void closing_add_events(struct buffer *lines, const struct census *census, const uint8_t *uses);
/* Binaries that got no profile, and those that no build id vouches for. */
void closing_add_targets(struct buffer *lines, const struct census *census);
void closing_add_shortfall(struct buffer *lines, const struct census *census);
void closing_add_execution(struct buffer *lines, const struct execution *execution);
void closing_add_provenance(struct buffer *lines, const struct provenance *provenance);
void closing_add_density(struct buffer *lines, const char *contents, double density, double enough);
/* For --show-density, in the words that scripts expect of llvm-profgen. */
void closing_add_density_report(struct buffer *lines, double density, uint64_t cutoff);
