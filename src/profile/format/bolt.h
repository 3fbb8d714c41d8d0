/* BOLT's two text formats. */
#pragma once

#include "base/buffer.h"
#include "profile/model/bolt_profile.h"

void bolt_fdata_write(struct buffer *out, const struct bolt_profile *profile);
void bolt_preaggregated_write(struct buffer *out, const struct bolt_profile *profile);
