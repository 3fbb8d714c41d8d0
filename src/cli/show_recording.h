/* A recording's inventory, for people and for scripts. docs/usage.md lists the JSON keys. */
#pragma once

#include "profile/count/inventory.h"

void show_recording_text(struct buffer *out, const struct inventory *inventory);
void show_recording_json(struct buffer *out, const struct inventory *inventory);
