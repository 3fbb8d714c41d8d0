/* Writes JSON as it goes. `key` is NULL for the members of an array, and for the outermost value. */
#pragma once

#include "base/buffer.h"

struct json {
    struct buffer *out;
    size_t depth;
    bool has_members; /* the innermost open object or array */
    bool is_compact;  /* no white space */
};

/* `bracket` is one of {}[]. */
void json_open(struct json *json, const char *key, char bracket);
void json_close(struct json *json, char bracket);
/* NULL is written as null. */
void json_string(struct json *json, const char *key, const char *value);
void json_integer(struct json *json, const char *key, uint64_t value);
/* As a string, since JavaScript would round a number of 64 bits. */
void json_address(struct json *json, const char *key, uint64_t value);
/* NaN, for "not known", is written as null. */
void json_real(struct json *json, const char *key, double value);
void json_boolean(struct json *json, const char *key, bool value);
