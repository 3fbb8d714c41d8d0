/* A function's code, block by block, with its counts and its source lines. */
#pragma once

#include "profile/build/study.h"
#include "profile/model/report.h"

/* What keeps a page small. */
enum { MOST_ANNOTATION_BYTES = 2500000 };

struct annotator {
    struct report *report;
    const struct study *study;
    const struct source_map *source; /* with files; it may be empty */
    struct symbols stubs;
    struct ties runs_by_end;
    size_t size; /* about how many bytes of JSON the annotations so far make */
};

struct annotator annotator_make(struct report *report, const struct study *study, const struct source_map *source);
/* Unless `is_whole`, blocks that never ran are left out, and so are those past the limit of size. */
void annotator_annotate(struct annotator *annotator, struct report_function *function, bool is_whole);
void annotator_free(struct annotator *annotator);
