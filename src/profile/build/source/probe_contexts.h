/* Builds probe-based profiles by calling context. */
#pragma once

#include "profile/build/source/named_flow.h"
#include "profile/model/context_tree.h"

/* `named` has its contexts by address. */
void probe_contexts_build(struct context_tree *tree, const struct study *study, const struct named_flow *named);
