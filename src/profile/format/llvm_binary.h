/* LLVM's sample profile, in its extensible binary format. */
#pragma once

#include "base/buffer.h"
#include "profile/model/sample_profile.h"

/* The profile must be frozen. */
void llvm_extbinary_write(struct buffer *out, const struct sample_profile *profile);
