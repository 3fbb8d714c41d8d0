/* The samples as a tree of calls and inline frames. */
#pragma once

#include "profile/build/study.h"
#include "profile/model/report.h"

/* Adds the code whose source the graph needs. */
void flame_list_code(struct intervals *code, const struct counts *counts);
void flame_add(struct report *report, const struct study *study, const struct source_map *source);
