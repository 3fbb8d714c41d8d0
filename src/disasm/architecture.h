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
};

struct architecture {
    cs_arch capstone_architecture;
    cs_mode capstone_mode;
    const struct mnemonic_rule *rules; /* ends with a NULL pattern */
    /* For instructions that capstone does not know. */
    struct instruction (*read_encoding)(struct cursor bytes, uint64_t address);
};

extern const struct architecture architecture_x86_64, architecture_i386, architecture_aarch64;
