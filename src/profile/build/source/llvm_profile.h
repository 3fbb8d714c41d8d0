/* Builds an LLVM sample profile of whichever kind the binary and the recording allow: by line or by probe, flat or by
 * calling context. */
#pragma once

#include "profile/build/study.h"
#include "profile/model/sample_profile.h"

/* The profile is frozen, and uses the study's names. Free it even if this fails. */
MUST_USE struct error *llvm_profile_build(struct sample_profile *profile, const struct study *study);
