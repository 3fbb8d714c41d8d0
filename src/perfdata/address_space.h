/* Replays a recording's changes into the address space of each process over time. */
#pragma once

#include "perfdata/recording.h"

/* Fills in recording->mappings. Mappings that stand in for code on huge pages are mended on the way. */
void address_space_build(struct recording *recording);
/* Applies a change to `timeline`: a fork copies, an exec empties, and a mapping leaves a hole to be filled. */
void address_space_apply(struct timeline *timeline, const struct change *change);
