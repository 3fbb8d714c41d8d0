/* The records that are not samples: they describe events, processes and mappings. */
#pragma once

#include "base/buffer.h"
#include "perfdata/recording.h"

/* Reads what the survey set aside into the recording's events, objects and changes. */
MUST_USE struct error *sideband_read(struct recording *recording, const struct buffer *sideband);
/* Whether it starts or names a thread, which changes nothing about its process. */
bool sideband_is_about_a_thread(const struct record *record);
