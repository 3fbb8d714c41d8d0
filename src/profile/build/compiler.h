/* Which compiler made the code that ran. */
#pragma once

#include "profile/count/counts.h"
#include "profile/count/program.h"

/* Sets the major version of the GCC that made most of it, or 0 if another compiler did or no debug info tells. */
MUST_USE struct error *compiler_find_gcc(unsigned *version, struct program *program, const struct counts *counts);
