/* What LLVM packs into a DWARF discriminator; see DILocation in llvm/IR/DebugInfoMetadata.h. */
#pragma once

#include "base/paths.h"
#include "elf/dwarf/source_map.h"

struct discriminator {
    uint32_t base;   /* tells apart the blocks on one line */
    uint32_t factor; /* unrolling or vectorizing made this code stand for so many runs of the source */
};

/* Takes a component off the low end: one set bit for 0, 7 bits for a value below 32, or else 14 bits. */
static inline uint32_t discriminator_take(uint32_t *bits)
{
    uint32_t all = *bits, low = all >> 1 & 0x1f;
    *bits >>= all & 1 ? 1 : all & 0x40 ? 14 : 7;
    return all & 1 ? 0 : all & 0x40 ? (all >> 7 & 0x7f) << 5 | low : low;
}

/* With pseudo probes, a call's discriminator is its probe. */
static inline bool discriminator_is_probe(uint32_t bits)
{
    return bits > 7 && (bits & 7) == 7;
}

enum { PROBE_HAS_BASE = 1 << 28 };

static inline uint32_t discriminator_probe_id(uint32_t bits)
{
    return bits >> 3 & (bits & PROBE_HAS_BASE ? 0x1fff : 0xffff);
}

static inline struct discriminator discriminator_unpack(uint32_t bits, bool is_flow_sensitive)
{
    if (is_flow_sensitive)
        return (struct discriminator){bits, 1};
    if (discriminator_is_probe(bits))
        return (struct discriminator){bits & PROBE_HAS_BASE ? bits >> 16 & 7 : discriminator_probe_id(bits), 1};
    uint32_t base = discriminator_take(&bits);
    return (struct discriminator){base, discriminator_take(&bits) ?: 1};
}

/* Line 0, and any other before the function's first, wraps around to a large offset, as clang expects. */
static inline uint64_t discriminator_locate(const struct source_scope *scope, uint32_t line, uint32_t bits,
                                            bool is_flow_sensitive)
{
    return location_make((uint16_t)(line - scope->declaration_line),
                         discriminator_unpack(bits, is_flow_sensitive).base);
}
