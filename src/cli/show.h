/* `pgen show FILE`: what a recording holds. */
#pragma once

#include "cli/options.h"

MUST_USE struct error *show_run(const struct options *options);
