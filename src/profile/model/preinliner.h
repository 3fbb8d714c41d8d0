/* Decides now, with the whole program's profile and real code sizes at hand, which calls the compiler should inline.
 * The other contexts merge into their functions' own profiles, which makes the file small and those profiles right. */
#pragma once

#include "profile/model/inline_sizes.h"
#include "profile/model/summary.h"

void preinliner_run(struct context_tree *tree, const struct inline_sizes *sizes, struct thresholds thresholds,
                    const struct preinliner_settings *settings);
