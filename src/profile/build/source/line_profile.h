/* Builds the line-based profile without calling contexts. */
#pragma once

#include "profile/build/study.h"
#include "profile/model/sample_profile.h"

/* Adds to an empty profile, which then uses the study's names. */
void line_profile_build(struct sample_profile *profile, const struct study *study);
