/* What a profile needs to know about an instruction. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum instruction_kind {
    INSTRUCTION_PLAIN,
    INSTRUCTION_CONDITIONAL,
    INSTRUCTION_JUMP,
    INSTRUCTION_INDIRECT_JUMP,
    INSTRUCTION_CALL,
    INSTRUCTION_INDIRECT_CALL,
    INSTRUCTION_RETURN,
    INSTRUCTION_TRAP,
};

enum instruction_trait {
    INSTRUCTION_IS_PADDING = 1,
    INSTRUCTION_POPS = 2,
    INSTRUCTION_USES_MEMORY = 4,
    INSTRUCTION_IS_SLOW = 8, /* it takes tens of cycles */
};

struct instruction {
    uint8_t length; /* 0 if the bytes are no instruction */
    uint8_t traits;
    enum instruction_kind kind;
    uint64_t target; /* of a direct branch or call */
};

/* An instruction in its place. */
struct step {
    uint64_t address;
    struct instruction instruction;
};

/* Where an indirect jump gets its target. */
struct jump_source {
    enum { JUMP_FROM_ANYWHERE, JUMP_FROM_SLOT, JUMP_FROM_TABLE } kind;
    uint64_t address; /* of the slot or the table */
    /* A table's targets are base + (entry << shift). */
    uint64_t base;
    uint32_t entry_count; /* 0 if no bounds check tells */
    uint8_t entry_size, shift;
    bool is_signed;
};

static inline bool instruction_is_call(enum instruction_kind kind)
{
    return kind == INSTRUCTION_CALL || kind == INSTRUCTION_INDIRECT_CALL;
}

static inline bool instruction_is_direct(enum instruction_kind kind)
{
    return kind == INSTRUCTION_CONDITIONAL || kind == INSTRUCTION_JUMP || kind == INSTRUCTION_CALL;
}

static inline bool instruction_is_branch(enum instruction_kind kind)
{
    return kind != INSTRUCTION_PLAIN && kind != INSTRUCTION_TRAP;
}

static inline bool instruction_is_direct_jump(enum instruction_kind kind)
{
    return kind == INSTRUCTION_CONDITIONAL || kind == INSTRUCTION_JUMP;
}

static inline bool instruction_ends_block(enum instruction_kind kind)
{
    return kind != INSTRUCTION_PLAIN && !instruction_is_call(kind);
}
