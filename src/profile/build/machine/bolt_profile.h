/* Builds BOLT's profiles. */
#pragma once

#include "profile/build/blocks/traffic.h"
#include "profile/model/bolt_profile.h"

/* Those that perf2bolt applies to this binary. */
struct traffic_rules bolt_traffic_rules(const struct program *program);
/* By function and offset, for .fdata. */
void bolt_profile_build(struct bolt_profile *profile, const struct program *program, const struct traffic *traffic,
                        const struct counts *counts, const struct accesses *accesses);
/* By address, for BOLT to make sense of. */
void bolt_profile_preaggregate(struct bolt_profile *profile, const struct counts *counts);
