/* AArch64. Encodings are from the Arm Architecture Reference Manual, section C4.1. */
#include "disasm/architecture.h"

static const struct mnemonic_rule rules[] = {
    {"b", INSTRUCTION_JUMP, false},
    {"br", INSTRUCTION_JUMP, false},
    {"bra*", INSTRUCTION_JUMP, false},
    {"bl", INSTRUCTION_CALL, false},
    {"blr*", INSTRUCTION_CALL, false},
    {"ret*", INSTRUCTION_RETURN, false},
    {"eret*", INSTRUCTION_RETURN, false},
    {"b.*", INSTRUCTION_CONDITIONAL, false},
    {"bc.*", INSTRUCTION_CONDITIONAL, false},
    {"cb*", INSTRUCTION_CONDITIONAL, false},
    {"tbz", INSTRUCTION_CONDITIONAL, false},
    {"tbnz", INSTRUCTION_CONDITIONAL, false},
    {"brk", INSTRUCTION_TRAP, false},
    {"udf", INSTRUCTION_TRAP, false},
    {0},
};

/* A branch whose distance, in instructions, is the signed field of `width` bits at bit 5. */
static struct instruction conditional(uint32_t word, unsigned width, uint64_t address)
{
    int64_t distance = (int32_t)(word << (27 - width)) >> (32 - width);
    return (struct instruction){4, INSTRUCTION_CONDITIONAL, address + (uint64_t)(4 * distance)};
}

/* Every instruction is 4 bytes, so only the newer kinds of branch need telling apart. */
static struct instruction read_encoding(struct cursor bytes, uint64_t address)
{
    static const enum instruction_kind by_register[] = {INSTRUCTION_INDIRECT_JUMP, INSTRUCTION_INDIRECT_CALL};
    uint32_t word = cursor_u32(&bytes);
    if (bytes.failed || address % 4 != 0)
        return (struct instruction){0};
    if ((word & 0xff000000) == 0x54000000) /* bc.cond */
        return conditional(word, 19, address);
    if ((word & 0x7e000000) == 0x74000000) /* compare and branch */
        return conditional(word, 9, address);
    struct instruction instruction = {.length = 4};
    unsigned operation = word >> 21 & 7;
    if ((word & 0xfe000000) == 0xd6000000) /* with pointer authentication */
        instruction.kind = operation < 2 ? by_register[operation] : INSTRUCTION_RETURN;
    else if ((word & 0xffc0001f) == 0x5500001f) /* retaasppc */
        instruction.kind = INSTRUCTION_RETURN;
    else if (word >> 16 == 0) /* udf */
        instruction.kind = INSTRUCTION_TRAP;
    return instruction;
}

const struct architecture architecture_aarch64 = {CS_ARCH_ARM64, CS_MODE_LITTLE_ENDIAN, rules, read_encoding};
