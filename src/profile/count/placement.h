/* From run-time addresses to positions: one 32-bit numbering of the code of all the binaries in a run.
 *
 * Samples are counted by position, so ten thousand processes at as many load addresses share the same few keys.
 */
#pragma once

#include "perfdata/recording.h"
#include "profile/count/counts.h"
#include "profile/count/program.h"

#define NO_TARGET UINT32_MAX
enum { DATA_ADDRESS_BITS = 48 };

/* A binary whose samples are wanted. */
struct target {
    const struct program *program;
    const struct binary *binary; /* the program's */
    uint64_t code_hash;          /* by which fleet files know it; 0 until one is read */
    bool is_recorded;            /* some recording has it */
    bool is_unchecked;           /* some recording has it by name alone */
};

/* A segment of code, and its positions. */
struct numbered_segment {
    uint64_t start, end;
    const struct segment *segment;
    uint32_t target;
    struct interval extent; /* of all that its binary loads */
};

struct targets {
    VECTOR_FIELDS(struct target);
    VECTOR(struct numbered_segment) segments; /* by position */
};

MUST_USE struct error *targets_add(struct targets *targets, const struct program *program);
/* The address at `position` if that is in the target; otherwise OUTSIDE. NO_ADDRESS stays what it is. */
uint64_t targets_address(const struct targets *targets, uint32_t target, uint32_t position);
void targets_free(struct targets *targets);

/* As in a target, of one recording. */
struct sighting {
    bool is_recorded, is_unchecked;
};

/* Where one recording had the targets. */
struct placement {
    struct timeline windows; /* adding a region's value to an address in it gives the position */
    /* All that each target loads. It moves with the code, so no data mapping is needed, and the RELRO ones that
     * overlap do no harm. Adding a region's value to an address gives the target's number and its own address. */
    struct timeline data;
    bool is_as_linked; /* text with no mapping of the one target: its addresses are taken to be the target's own */
    uint32_t *object_targets;          /* for each of the recording's objects, its target or NO_TARGET */
    VECTOR(struct sighting) sightings; /* by target */
};

/* Free the placement even if this fails. */
MUST_USE struct error *placement_build(struct placement *placement, const struct targets *targets,
                                       const struct recording *recording);
void placement_free(struct placement *placement);

/* The targets' code as one process sees it at one time. */
struct view {
    const struct region *user, *kernel;
};

static inline uint32_t view_position(struct view view, uint64_t address)
{
    const struct region *window = region_find(view.user, address) ?: region_find(view.kernel, address);
    return window ? (uint32_t)(address + window->value) : OUTSIDE;
}
