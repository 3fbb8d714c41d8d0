/* Feature sections: what perf adds about the machine, the events and the binaries. A bad one fails nothing. */
#pragma once

#include "perfdata/recording.h"

enum feature {
    FEATURE_BUILD_IDS = 2,
    FEATURE_HOST = 3,
    FEATURE_PERF_VERSION = 5,
    FEATURE_ARCHITECTURE = 6,
    FEATURE_CPU = 8,
    FEATURE_EVENT_NAMES = 12,
    FEATURE_STAT = 19,
    FEATURE_FOLDER = 24,
};

void feature_read(struct recording *recording, uint64_t feature, struct cursor payload);
/* One entry of the build-id table, which a pipe sends as a record. */
void feature_read_build_id(struct recording *recording, const struct record *entry);
/* Gives the table's ids to the objects whose mappings had none. */
void feature_apply_build_ids(struct recording *recording);
