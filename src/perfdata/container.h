/* The three ways in which perf stores records: a file, a pipe and a folder. */
#pragma once

#include "perfdata/recording.h"

bool container_recognizes(const struct input_file *file);
/* Takes over `file`. Fills in the recording's streams, and what the header has of its events and features. */
MUST_USE struct error *container_open(struct recording *recording, struct input_file *file);
