/* GCC's AutoFDO profile. */
#pragma once

#include "base/buffer.h"
#include "profile/model/sample_profile.h"

enum { NEWEST_GCOV_VERSION = 3 };

/* The profile must be frozen and flat. */
void gcov_write(struct buffer *out, const struct sample_profile *profile, unsigned version);
