/* The sampled functions as the linker laid them out, each with its control-flow graph. They need no debug info. */
#pragma once

#include "disasm/graph.h"
#include "profile/count/counts.h"
#include "profile/count/program.h"

struct routine {
    uint64_t start, end;         /* with the padding after it */
    uint64_t size;               /* without */
    const struct symbol *symbol; /* NULL if only the unwind table knows of it */
    bool is_cold_part;           /* which a compiler or BOLT split off a function */
    struct graph graph;
};

struct routines {
    VECTOR_FIELDS(struct routine); /* disjoint, by address */
};

/* Those in which `counts` has an address. */
struct routines routines_find(const struct program *program, const struct counts *counts);
/* The best known of its symbols, or else its address, written into `arena`. */
const char *routine_name(const struct routine *routine, const struct symbols *symbols, struct arena *arena);
void routines_free(struct routines *routines);
