/* The parts of a report that use the debug info, if there is any. They follow the overview. */
#pragma once

#include "profile/build/study.h"
#include "profile/model/report.h"

/* Annotates the functions that are called `name`, unless that is NULL. For a page, also the hottest, and adds the flame
 * graph. The report then refers to `source`, which the caller frees even if this fails. */
MUST_USE struct error *details_add(struct report *report, struct source_map *source, const struct study *study,
                                   const char *name, bool is_for_page);
