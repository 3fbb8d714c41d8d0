/* Builds line-based profiles by calling context. */
#pragma once

#include "profile/build/source/named_flow.h"
#include "profile/model/inline_sizes.h"

void line_contexts_build(struct context_tree *tree, const struct study *study, const struct named_flow *named);
