/* LLVM's sample profile, in its two binary formats. */
#pragma once

#include "base/buffer.h"
#include "profile/model/sample_profile.h"
#include "profile/model/settings.h"

/* The profile must be frozen. */
void llvm_extbinary_write(struct buffer *out, const struct sample_profile *profile,
                          const struct llvm_settings *settings);
/* The older format has only a summary, names and profiles: no probes, and no contexts that are not nested. */
void llvm_binary_write(struct buffer *out, const struct sample_profile *profile);
