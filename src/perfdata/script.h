/* The text of `perf script`: one more source of the same mappings and samples. */
#pragma once

#include "perfdata/recording.h"
#include "perfdata/sample.h"

bool script_recognizes(const struct input_file *file);
/* Takes over `file`. Fills in the recording's one stream, its one event and its changes. */
MUST_USE struct error *script_open(struct recording *recording, struct input_file *file, struct workers *workers);

enum script_result { SCRIPT_END, SCRIPT_SAMPLE, SCRIPT_DAMAGED };

/* Reads the next sample of a batch. Its call chain and branches are put in `space`. */
enum script_result script_next_sample(struct sample *sample, struct batch *batch, const struct recording *recording,
                                      struct buffer *space);
