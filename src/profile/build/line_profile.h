/* Builds the line-based profile without calling contexts. */
#pragma once

#include "profile/build/catalog.h"
#include "profile/model/sample_profile.h"

/* The profile uses the catalog's names, and is not yet frozen. */
struct sample_profile line_profile_build(const struct program *program, const struct catalog *catalog,
                                         const struct execution *execution, const struct coverage *coverage);
