/* Which types each virtual call sees, from the loads that read their vtables. */
#pragma once

#include "profile/build/study.h"
#include "profile/model/sample_profile.h"

/* Adds to a flat, line-based profile. Totals do not change. */
void vtables_add(struct sample_profile *profile, const struct study *study);
