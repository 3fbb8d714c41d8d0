/* A report for scripts, and as a web page that reads the same JSON. docs/report.md lists the keys. */
#pragma once

#include "base/buffer.h"
#include "profile/model/report.h"

void report_json_write(struct buffer *out, const struct report *report);
void report_page_write(struct buffer *out, const struct report *report);
