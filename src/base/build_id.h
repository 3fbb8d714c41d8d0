/* The GNU build id, which ties a recording, a binary and its debug file to one build. */
#pragma once

#include "base/cursor.h"
#include "base/text.h"

enum { BUILD_ID_MAX_SIZE = 32, BUILD_ID_PERF_SIZE = 20 };

struct build_id {
    uint8_t bytes[BUILD_ID_MAX_SIZE]; /* padded with zeros */
    uint8_t size;                     /* 0 if there is none */
};

struct build_id build_id_from(struct bytes bytes);
/* False if either is missing. perf pads short ids and cuts long ones, so only its 20 bytes are compared. */
bool build_id_matches(const struct build_id *a, const struct build_id *b);
/* Whether both exist and are not the same. */
bool build_id_conflicts(const struct build_id *a, const struct build_id *b);
struct short_text build_id_hex(const struct build_id *id);
/* "ROOT/.build-id/ab/cdef...SUFFIX", as debuggers and perf file them. The caller frees it. */
char *build_id_path(const struct build_id *id, const char *root, const char *suffix);
/* The same in perf's cache. */
char *build_id_cache_path(const struct build_id *id, const char *suffix);
