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

struct instruction {
    uint8_t length; /* 0 if the bytes are no instruction */
    enum instruction_kind kind;
    uint64_t target; /* of a direct branch or call */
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
