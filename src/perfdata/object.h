/* The names that perf gives to mapped code. */
#pragma once

#include "perfdata/recording.h"

/* The object that a mapping or a build-id entry names. Its strings belong to the recording. */
struct object object_from_name(struct recording *recording, const char *name, bool in_kernel);
/* Lists the object in the recording, if it is new, and makes it that of `mapping`. */
void object_add_mapping(struct recording *recording, struct change *mapping, struct object object);
/* Whether the object goes by the name of the file at `path`. */
bool object_is_named(const struct object *object, const char *path);
