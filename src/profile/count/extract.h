/* From positions back to the addresses of one binary. */
#pragma once

#include "profile/count/census.h"

/* What `event` says about one target: merged, and with the weights not yet applied. */
struct counts extract_counts(const struct census *census, const struct pooled_event *event, uint32_t target);
bool extract_has_accesses(const struct pooled_event *event, uint32_t target);
