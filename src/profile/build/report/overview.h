/* The parts of a report that need no debug info. The study's blocks must have been followed. */
#pragma once

#include "profile/build/study.h"
#include "profile/model/report.h"

/* Also sets the density. */
void overview_add_functions(struct report *report, const struct study *study, const struct density_settings *settings);
void overview_add_data(struct report *report, const struct study *study, const struct accesses *accesses);
void overview_add_heat(struct report *report, const struct study *study);
/* Both studies are of the same binary. */
void overview_compare(struct report *report, const struct study *study, const struct study *other);
