/* A report for a terminal. */
#pragma once

#include "base/buffer.h"
#include "profile/model/report.h"

struct terminal {
    size_t width;
    bool has_colour;
};

void report_text_write(struct buffer *out, const struct report *report, struct terminal terminal);
