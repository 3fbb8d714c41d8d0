/* Infers how often code ran from samples of where the time went. */
#pragma once

#include "profile/build/blocks/routines.h"

/* A run for each block that ran, and a branch for each direct call and each edge between blocks. */
struct flow inference_run(const struct routines *routines, const struct counts *counts, const struct program *program);
