/* AArch64. Encodings are from the Arm Architecture Reference Manual, section C4.1. */
#include "disasm/architecture.h"

static const struct mnemonic_rule rules[] = {
    {"b", .kind = INSTRUCTION_JUMP},
    {"br", .kind = INSTRUCTION_JUMP},
    {"bra*", .kind = INSTRUCTION_JUMP},
    {"bl", .kind = INSTRUCTION_CALL},
    {"blr*", .kind = INSTRUCTION_CALL},
    {"ret*", .kind = INSTRUCTION_RETURN},
    {"eret*", .kind = INSTRUCTION_RETURN},
    {"b.*", .kind = INSTRUCTION_CONDITIONAL},
    {"bc.*", .kind = INSTRUCTION_CONDITIONAL},
    {"cb*", .kind = INSTRUCTION_CONDITIONAL},
    {"tbz", .kind = INSTRUCTION_CONDITIONAL},
    {"tbnz", .kind = INSTRUCTION_CONDITIONAL},
    {"brk", .kind = INSTRUCTION_TRAP},
    {"udf", .kind = INSTRUCTION_TRAP},
    {"nop", .traits = INSTRUCTION_IS_PADDING},
    {"ld*", .traits = INSTRUCTION_POPS, .operand = "x30, [sp"},
    {"ldp", .traits = INSTRUCTION_POPS, .operand = "x30, x"},
    {"sdiv", .traits = INSTRUCTION_IS_SLOW},
    {"udiv", .traits = INSTRUCTION_IS_SLOW},
    {"fdiv", .traits = INSTRUCTION_IS_SLOW},
    {"fsqrt", .traits = INSTRUCTION_IS_SLOW},
    {0},
};

/* A branch whose distance, in instructions, is the signed field of `width` bits at bit 5. */
static struct instruction conditional(uint32_t word, unsigned width, uint64_t address)
{
    int64_t distance = (int32_t)(word << (27 - width)) >> (32 - width);
    return (struct instruction){4, 0, INSTRUCTION_CONDITIONAL, address + (uint64_t)(4 * distance)};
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

/* An instruction before a jump, by its index. */
struct run_up {
    const struct step *steps;
    const uint8_t *bytes;
    size_t index;
    uint32_t word;
};

static bool step_back(struct run_up *at)
{
    if (at->index == 0)
        return false;
    memcpy(&at->word, at->bytes + 4 * --at->index, sizeof at->word);
    return true;
}

/* Goes back to the last instruction that has `pattern` under `mask` and writes the register. If none, `word` is 0. */
static struct run_up find_writer(struct run_up at, uint32_t target, uint32_t mask, uint32_t pattern, size_t reach)
{
    for (; reach > 0 && step_back(&at); reach--)
        if ((at.word & (mask | 31)) == (pattern | (target & 31)))
            return at;
    return (struct run_up){0};
}

/* Follows `adr`, or `adrp` and `add`, to the address in a register; 0 if there is none. */
static uint64_t find_address(struct run_up *at, uint32_t target)
{
    struct run_up adr = find_writer(*at, target, 0x1f000000, 0x10000000, FARTHEST_TABLE_LOAD);
    struct run_up add =
        find_writer(*at, target, 0xffc00000, 0x91000000, adr.word ? at->index - adr.index : FARTHEST_TABLE_LOAD);
    if (add.word)
        adr = find_writer(add, add.word >> 5, 0x1f000000, 0x10000000, FARTHEST_TABLE_LOAD);
    if (!adr.word)
        return 0;
    *at = adr;
    uint64_t here = adr.steps[adr.index].address;
    uint64_t distance = (uint64_t)(int64_t)((int32_t)(adr.word << 8) >> 13) << 2 | (adr.word >> 29 & 3);
    return (adr.word >> 31 ? (here & ~UINT64_C(0xfff)) + (distance << 12) : here + distance) + (add.word >> 10 & 0xfff);
}

/* The number of cases that `cmp ..., #N; b.hi` (or `b.ls`) lets through to the jump, or 0. */
static uint32_t find_bound(struct run_up at)
{
    bool is_after_branch = false;
    for (size_t reach = FARTHEST_ENTRY_LOAD; reach > 0 && step_back(&at); reach--) {
        if ((at.word & 0x7fc0001f) == 0x7100001f)
            return is_after_branch ? (at.word >> 10 & 0xfff) + 1 : 0;
        is_after_branch |= (at.word & 0xff00001e) == 0x54000008;
    }
    return 0;
}

/* A switch is:  adrp and add t, table;  adr b, base;  ldrb, ldrh or ldr e, [t, index];  add r, b, e, shifted;  br r
 * A stub is:    adrp p, slot;  ldr r, [p, #slot];  br r */
static struct jump_source trace_jump(const struct step *steps, size_t count, const uint8_t *bytes)
{
    struct run_up jump = {steps, bytes, count, 0};
    step_back(&jump);
    struct run_up sum = find_writer(jump, jump.word >> 5, 0xffc00000, 0x8b000000, FARTHEST_ENTRY_LOAD);
    struct run_up slot = find_writer(jump, jump.word >> 5, 0xffc00000, 0xf9400000, FARTHEST_ENTRY_LOAD);
    if (slot.word && slot.index >= sum.index) {
        uint64_t offset = (slot.word >> 10 & 0xfff) * UINT64_C(8), page = find_address(&slot, slot.word >> 5);
        return (struct jump_source){page ? JUMP_FROM_SLOT : JUMP_FROM_ANYWHERE, .address = page + offset};
    }
    struct run_up load = find_writer(sum, sum.word >> 16, 0x3f200c00, 0x38200800, FARTHEST_ENTRY_LOAD);
    if (!load.word)
        return (struct jump_source){0};
    bool is_extended = sum.word >> 21 & 1;
    struct jump_source table = {
        .entry_count = find_bound(jump),
        .entry_size = (uint8_t)(1 << (load.word >> 30)),
        .shift = (uint8_t)(sum.word >> 10 & (is_extended ? 7 : 63)),
        .is_signed = (load.word >> 23 & 1) || (is_extended && (sum.word >> 15 & 1)),
    };
    table.base = find_address(&sum, sum.word >> 5);
    table.address = find_address(&load, load.word >> 5);
    table.kind = table.base && table.address ? JUMP_FROM_TABLE : JUMP_FROM_ANYWHERE;
    return table;
}

const struct architecture architecture_aarch64 = {
    CS_ARCH_ARM64, CS_MODE_LITTLE_ENDIAN, rules, read_encoding, trace_jump, NULL};
