/* The frames of a sample's call chain. */
#pragma once

#include "perfdata/recording.h"
#include "perfdata/sample.h"

/* Replaces `frames` with the kernel's or the user's: the leaf, then return addresses. */
void callchain_read(struct u64_vector *frames, const struct sample *sample, const struct recording *recording,
                    bool of_kernel);
/* Keeps the user frames that the kernel sent after their samples. */
void callchain_add_deferred(struct recording *recording, struct cursor body);
