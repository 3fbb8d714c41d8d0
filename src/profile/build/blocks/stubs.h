/* The stubs in the PLT, which have no symbols of their own. */
#pragma once

#include "profile/count/program.h"

/* Each is called NAME@PLT. The start of a section that is no stub has the section's name, and is no function. */
struct symbols stubs_find(const struct program *program, struct arena *names);
