/* What differs between processors. Each has a file of its own and a row in decoder.c. */
#pragma once

#include <capstone.h>

#include "base/cursor.h"
#include "disasm/instruction.h"

/* Mnemonics are the same in every version of capstone, whose numbers and groups are not. */
struct mnemonic_rule {
    const char *pattern;        /* a final * matches anything; the first match wins */
    enum instruction_kind kind; /* a jump or a call turns indirect if it names no address */
    bool is_missized;           /* capstone gives it the wrong length */
    uint8_t traits;
    const char *operand; /* if not NULL, the operands must contain it */
};

/* An instruction without its constants. A program has few shapes, and each need be decoded only once. */
struct shape {
    uint64_t key; /* 0 if it has none */
    uint8_t length;
    uint64_t target; /* what that would be, if it is a direct branch */
};

struct architecture {
    cs_arch capstone_architecture;
    cs_mode capstone_mode;
    const struct mnemonic_rule *rules; /* ends with a NULL pattern */
    /* For instructions that capstone does not know. */
    struct instruction (*read_encoding)(struct cursor bytes, uint64_t address);
    /* Looks back from the indirect jump that is the last of `steps`, whose bytes start at `bytes`. */
    struct jump_source (*trace_jump)(const struct step *steps, size_t count, const uint8_t *bytes);
    struct shape (*read_shape)(struct cursor bytes, uint64_t address); /* may be NULL */
};

/* How many instructions before its jump a table is looked for. Its address may be loaded ahead of a large loop. */
enum { FARTHEST_TABLE_LOAD = 4096, FARTHEST_ENTRY_LOAD = 16 };

extern const struct architecture architecture_x86_64, architecture_i386, architecture_aarch64;
