/* Pseudo probes: marks that clang -fpseudo-probe-for-profiling leaves for each block and call, which outlast edits. */
#pragma once

#include "base/arena.h"
#include "base/sort.h"
#include "elf/binary.h"

#define NO_NODE UINT32_MAX
enum { ENTRY_PROBE = 1 };

/* A function, or one inlined copy of it. */
struct probe_node {
    const char *name; /* one pointer for each function */
    uint64_t guid, checksum;
    uint32_t parent;                   /* a lower index, or NO_NODE */
    uint32_t call_id;                  /* of the probe in the parent at which it was inlined */
    uint32_t first_probe, probe_count; /* in `by_node` */
};

struct probe {
    uint64_t address;
    uint32_t node, id, discriminator;
    bool is_call;
};

struct probes {
    VECTOR(struct probe_node) nodes;
    VECTOR(struct probe) by_node, by_address;
    struct arena names;
};

/* The node of the caller, or NO_NODE. The id 0 means that the compiler lost track of the call. */
static inline uint32_t probe_node_caller(const struct probe_node *node)
{
    return node->call_id == 0 ? NO_NODE : node->parent;
}

bool probes_are_present(const struct binary *binary);
/* Reads the probes of the functions with these names, whose code has these symbols.
 * Free the result even if this fails. */
MUST_USE struct error *probes_read(struct probes *probes, const struct binary *binary,
                                   const struct string_vector *names, const struct symbols *symbols);
/* The first call probe at `address`, or NULL. */
const struct probe *probes_call_at(const struct probes *probes, uint64_t address);
void probes_free(struct probes *probes);
