/* The last steps before a profile is written: what is cold is merged or trimmed, and contexts take their final shape.
 */
#pragma once

#include "profile/model/inline_sizes.h"

/* Both leave the profile frozen. */
void finish_flat(struct sample_profile *profile, const struct llvm_settings *settings);
/* Moves the tree's profiles, and its memory, to `profile`. */
void finish_contexts(struct sample_profile *profile, struct context_tree *tree, const struct inline_sizes *sizes,
                     const struct llvm_settings *settings);
