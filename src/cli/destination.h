/* Where each binary's profile goes. */
#pragma once

#include "cli/formats.h"
#include "cli/inputs.h"

/* The caller frees `*path`. Refuses to name an input. `binary` is NULL if the run has none. */
MUST_USE struct error *destination_choose(char **path, const struct options *options, const struct inputs *inputs,
                                          const struct binary *binary, const struct format *format);
/* Fails if writing to `path`, which `option` sets, would replace an input, or any recording or binary. */
MUST_USE struct error *destination_check(const char *path, const char *option, const struct inputs *inputs);
/* Makes the folder that -o names for several binaries, if it is not there. */
MUST_USE struct error *destination_prepare(const struct options *options, const struct inputs *inputs);
