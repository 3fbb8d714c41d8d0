/* pgen report: what a profile would be made from. */
#pragma once

#include "cli/options.h"

MUST_USE struct error *report_run(const struct options *options);
