/* pgen's own reduction of a recording for one binary. It loses nothing that a profile needs: adding up such files gives
 * what one run over the recordings gives, whatever their periods. docs/fleets.md has the format. */
#pragma once

#include "profile/count/census.h"

bool fleet_file_recognizes(const struct input_file *file);
/* Adds it to the census, for the target that it was made from. */
MUST_USE struct error *fleet_file_read(struct census *census, const struct input_file *file);
/* `counts` has not had its weights applied. */
void fleet_file_write(struct buffer *out, const struct counts *counts, const struct pooled_event *pool,
                      const struct binary *binary);
