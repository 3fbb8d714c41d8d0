/* The lines that end a run: where the samples went, what was left out and why, and whether they were enough. */
#pragma once

#include "cli/formats.h"
#include "profile/build/study.h"
#include "profile/model/density.h"

enum event_use { USED_FOR_COUNTS = 1, USED_FOR_DATA = 2 };

/* One line for each event that was used. `uses` goes with the events of the census. */
void closing_add_events(struct buffer *lines, const struct census *census, const uint8_t *uses);
/* Events that were left out, and those that make poor profiles. */
void closing_add_event_doubts(struct buffer *lines, const struct census *census, const uint8_t *uses);
/* Binaries that got no profile, and those that no build id vouches for. */
void closing_add_targets(struct buffer *lines, const struct census *census);
void closing_add_shortfall(struct buffer *lines, const struct census *census);
void closing_add_execution(struct buffer *lines, const struct execution *execution);

/* With --show-density, the line that scripts expect. */
void closing_show_density(struct product *product, struct densities *functions,
                          const struct density_settings *settings);
/* What the profile holds, and whether that is enough. */
void closing_add_density(struct product *product, const char *contents, struct densities *functions,
                         const struct density_settings *settings);
/* All the lines about a source-level profile. */
void closing_add_study(struct product *product, const char *contents, const struct study *study,
                       const struct sample_profile *profile, const struct density_settings *settings);
