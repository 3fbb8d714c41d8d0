/* Call stacks, each stored once and sharing its outer frames with others. A zeroed set holds only the empty path. */
#pragma once

#include "base/buffer.h"
#include "base/names.h"
#include "base/table.h"

enum { EMPTY_PATH = 0 };
/* Code that walks a tree of contexts recurses, so a stored context may have no more frames than this. */
enum { MAX_CONTEXT_DEPTH = 4096 };

/* A line, counted from its function's first, and a discriminator that tells apart the blocks on it. They sort so. */
static inline uint64_t location_make(uint32_t line_offset, uint32_t discriminator)
{
    return (uint64_t)line_offset << 32 | discriminator;
}

static inline uint32_t location_line(uint64_t location)
{
    return (uint32_t)(location >> 32);
}

static inline uint32_t location_discriminator(uint64_t location)
{
    return (uint32_t)location;
}

/* "3" or "3.1". */
void location_put(struct buffer *out, uint64_t location);

/* A place in a function whose name is interned, so that pointers compare; or, with no name, an address. */
struct frame {
    const char *name;
    uint64_t location;
};

struct frames {
    VECTOR_FIELDS(struct frame); /* outermost first */
};

struct path {
    uint64_t outer; /* a lower number */
    struct frame frame;
};

struct paths {
    VECTOR_FIELDS(struct path); /* path n is item n - 1 */
    struct table numbers;
};

static inline bool frame_equal(struct frame a, struct frame b)
{
    return a.name == b.name && a.location == b.location;
}

/* `path` must not be empty. */
static inline struct path paths_at(const struct paths *paths, uint64_t path)
{
    return paths->items[path - 1];
}

uint32_t paths_extend(struct paths *paths, uint64_t outer, struct frame frame);
uint32_t paths_add(struct paths *paths, const struct frames *frames);
/* Adds every path of `more`, with any names interned in `names`. Returns their new numbers by their old; free it. */
uint32_t *paths_add_all(struct paths *paths, const struct paths *more, struct names *names);
/* Replaces the contents of `frames`. */
void paths_unfold(const struct paths *paths, uint64_t path, struct frames *frames);
void paths_free(struct paths *paths);

void frames_reverse(struct frames *frames);
void frames_keep_last(struct frames *frames, size_t count);
/* As LLVM spells a context: "main:3.1 @ foo", where the last name has no location, or "0xb7e @ 0xc94". */
void frames_put(struct buffer *out, const struct frame *frames, size_t count);
