/* A set of strings, each stored once and numbered in order of arrival. A zeroed set is empty. */
#pragma once

#include "base/arena.h"
#include "base/table.h"

#define NO_NAME UINT32_MAX

struct names {
    struct string_vector strings; /* by number */
    struct table numbers;
    struct arena arena;
};

/* The number of the `length` bytes at `text`, which are copied if they are new. */
uint32_t names_add(struct names *names, const char *text, size_t length);
/* As names_add(), but NO_NAME if they are new. */
uint32_t names_find(const struct names *names, const char *text, size_t length);
/* The set's own copy of the text: equal strings give equal pointers. */
const char *names_intern(struct names *names, const char *text, size_t length);
void names_free(struct names *names);
