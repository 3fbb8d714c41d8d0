/* Writes indented JSON as it goes. `key` is NULL for the members of an array, and for the outermost value. */
#pragma once

#include "base/buffer.h"

struct json {
    struct buffer *out;
    size_t depth;
    bool has_members; /* the innermost open object or array */
};

/* `bracket` is one of {}[]. */
void json_open(struct json *json, const char *key, char bracket);
void json_close(struct json *json, char bracket);
/* NULL is written as null. */
void json_string(struct json *json, const char *key, const char *value);
void json_integer(struct json *json, const char *key, uint64_t value);
void json_real(struct json *json, const char *key, double value);
void json_boolean(struct json *json, const char *key, bool value);
