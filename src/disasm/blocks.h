/* The basic blocks of a function. */
#pragma once

#include "base/interval.h"
#include "disasm/code.h"

/* A block starts at the function's entry, at the target of a branch in it, or after a jump, return or trap.
 * Calls do not end one. */
struct block {
    uint64_t start, end;
    uint64_t last;           /* the address of its last instruction */
    struct instruction exit; /* that instruction */
};

struct blocks {
    VECTOR_FIELDS(struct block); /* by address */
};

/* Replaces `blocks` with those of `function`. They stop short of its end at bytes that are no instruction. */
void blocks_find(struct blocks *blocks, struct code_reader *reader, struct interval function);
