/* `pgen RECORDING... BINARY...`: count, build, write. Nothing is written unless every profile could be made. */
#pragma once

#include "cli/options.h"

MUST_USE struct error *convert_run(const struct options *options);
