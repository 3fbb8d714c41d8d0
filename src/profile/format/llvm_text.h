/* LLVM's sample profile, as text. */
#pragma once

#include "base/buffer.h"
#include "profile/model/sample_profile.h"

/* The profile must be frozen. */
void llvm_text_write(struct buffer *out, const struct sample_profile *profile);
