/* A binary's code, decoded only where someone looks, and only once. Threads may look at the same time. */
#pragma once

#include "base/parallel.h"
#include "disasm/decoder.h"

struct code_region {
    uint64_t start, end;
    const uint8_t *bytes;
    _Atomic uint8_t *known; /* for each byte, the length and kind of the instruction there, or 0 */
};

struct code {
    uint16_t machine;
    VECTOR(struct code_region) regions;
    VECTOR(struct code_region) data;   /* where jump tables may be; nothing is known about it */
    VECTOR(struct decoder *) decoders; /* by worker */
};

/* One worker's view. It remembers the last region, as the next address is nearly always in it. */
struct code_reader {
    const struct code *code;
    const struct code_region *region;
    struct decoder **decoder;
};

/* False if pgen does not know the processor. */
bool code_open(struct code *code, uint16_t machine, const struct workers *workers);
/* In order of address. */
void code_add_region(struct code *code, uint64_t start, struct bytes bytes);
void code_add_data(struct code *code, uint64_t start, struct bytes bytes);
void code_close(struct code *code);
bool code_contains(const struct code *code, uint64_t address);

struct code_reader code_reader(const struct code *code, unsigned worker);
/* The instruction that would start at `address`, without its target. Its length is 0 outside the code. */
struct instruction code_at(struct code_reader *reader, uint64_t address);
/* Whether the instruction at `address` starts with x86's `lock`. */
bool code_is_locked(struct code_reader *reader, uint64_t address);
/* The instruction that ends at `address`, or one of length 0. It needs no symbols. */
struct instruction code_before(struct code_reader *reader, uint64_t address);
/* As code_at(), but with the target and the traits, which are not remembered. */
struct instruction code_decode(struct code_reader *reader, uint64_t address);
/* Appends the instruction as assembly. */
void code_spell(struct buffer *out, struct code_reader *reader, uint64_t address);
/* `steps` were decoded through `reader`, follow each other and end with an indirect jump. */
struct jump_source code_trace_jump(struct code_reader *reader, const struct step *steps, size_t count);
/* The data from `address` on; a failed cursor if there is none. */
struct cursor code_data_at(const struct code *code, uint64_t address);
