/* x86. capstone lacks much of AVX-512 and all of AMX and APX, but every instruction has the same outline:
 *
 *     prefixes | an escape that picks an opcode map | opcode | ModRM, SIB, displacement | immediate
 *
 * so its length can be read without knowing what it does. See volume 2 of Intel's Software Developer's Manual, chapter
 * 2 and appendix A, and the APX specification.
 */
#include "disasm/architecture.h"

static const struct mnemonic_rule rules[] = {
    {"jmp", INSTRUCTION_JUMP, false},
    {"ljmp", INSTRUCTION_JUMP, false},
    {"j*", INSTRUCTION_CONDITIONAL, false},
    {"loop*", INSTRUCTION_CONDITIONAL, false},
    {"xbegin", INSTRUCTION_CONDITIONAL, false},
    {"call", INSTRUCTION_CALL, false},
    {"lcall", INSTRUCTION_CALL, false},
    {"ret*", INSTRUCTION_RETURN, false},
    {"iret*", INSTRUCTION_RETURN, false},
    {"ud2", INSTRUCTION_TRAP, false},
    {"ud*", INSTRUCTION_TRAP, true},
    {0},
};

/* What follows each opcode:
 *   .  nothing      b  1 byte      w  2 bytes    e  3 bytes    d  4 bytes    o  an address
 *   z  2 or 4 bytes, by operand size             v  2, 4 or 8 bytes
 *   m  ModRM        B, D, Z  ModRM, then b, d or z
 *   t, T  ModRM, then b or z only for `test`     x  no opcode
 */
static const char one_byte_map[] = "mmmmbzxxmmmmbzxx"
                                   "mmmmbzxxmmmmbzxx"
                                   "mmmmbzxxmmmmbzxx"
                                   "mmmmbzxxmmmmbzxx"
                                   "xxxxxxxxxxxxxxxx"
                                   "................"
                                   "xxxmxxxxzZbB...."
                                   "bbbbbbbbbbbbbbbb"
                                   "BZxBmmmmmmmmmmmm"
                                   "..........x....."
                                   "oooo....bz......"
                                   "bbbbbbbbvvvvvvvv"
                                   "BBw.xxBZe.w..bx."
                                   "mmmmxxx.mmmmmmmm"
                                   "bbbbbbbbddxb...."
                                   "x.xx..tT......mm";
static const char two_byte_map[] = "mmmmx.....x.xm.B"
                                   "mmmmmmmmmmmmmmmm"
                                   "mmmmxxxxmmmmmmmm"
                                   "......x.xxxxxxxx"
                                   "mmmmmmmmmmmmmmmm"
                                   "mmmmmmmmmmmmmmmm"
                                   "mmmmmmmmmmmmmmmm"
                                   "BBBBmmm.mmmmmmmm"
                                   "dddddddddddddddd"
                                   "mmmmmmmmmmmmmmmm"
                                   "...mBmmm...mBmmm"
                                   "mmmmmmmmmmBmmmmm"
                                   "mmBmBBBm........"
                                   "mmmmmmmmmmmmmmmm"
                                   "mmmmmmmmmmmmmmmm"
                                   "mmmmmmmmmmmmmmmm";

enum { MAP_ONE_BYTE, MAP_0F, MAP_0F38, MAP_0F3A, MAP_APX, LONGEST_INSTRUCTION = 15 };

struct opcode {
    unsigned map;
    uint8_t byte;
    bool is_16_bit, is_64_bit, has_short_address, has_rex2;
};

static uint8_t read_prefixes(struct cursor *bytes, struct opcode *opcode)
{
    static const uint8_t prefixes[] = {0x26, 0x2e, 0x36, 0x3e, 0x64, 0x65, 0x66, 0x67, 0xf0, 0xf2, 0xf3};
    for (;;) {
        uint8_t byte = cursor_u8(bytes);
        bool is_rex = (byte & 0xf0) == 0x40;
        if (!is_rex && !memchr(prefixes, byte, sizeof prefixes))
            return byte;
        opcode->is_64_bit = is_rex && (byte & 8);
        opcode->is_16_bit |= byte == 0x66;
        opcode->has_short_address |= byte == 0x67;
    }
}

static struct opcode read_opcode(struct cursor *bytes)
{
    struct opcode opcode = {0};
    uint8_t first = read_prefixes(bytes, &opcode);
    struct cursor payload = *bytes;
    uint8_t second = cursor_u8(&payload), third = cursor_u8(&payload);
    if (first == 0x0f) {
        opcode.map = second == 0x38 ? MAP_0F38 : second == 0x3a ? MAP_0F3A : MAP_0F;
        cursor_skip(bytes, opcode.map != MAP_0F);
    } else if (first == 0xd5) { /* REX2 */
        opcode.map = second >> 7;
        opcode.is_64_bit = second & 8;
        opcode.has_rex2 = true;
        cursor_skip(bytes, 1);
    } else if (first == 0xc5) { /* short VEX */
        opcode.map = MAP_0F;
        cursor_skip(bytes, 1);
    } else if (first == 0xc4 || (first == 0x8f && (second & 0x1f) >= 8)) { /* VEX, XOP */
        opcode.map = second & 0x1f;
        cursor_skip(bytes, 2);
    } else if (first == 0x62) { /* EVEX */
        opcode.map = second & 7;
        opcode.is_16_bit = (third & 3) == 1;
        opcode.is_64_bit = third >> 7;
        cursor_skip(bytes, 3);
    } else {
        opcode.byte = first;
        return opcode;
    }
    opcode.byte = cursor_u8(bytes);
    return opcode;
}

static char operands_of(struct opcode opcode)
{
    static const char by_map[] = "..mB.mmDBmD";
    char legacy = one_byte_map[opcode.byte];
    switch (opcode.map) {
    case MAP_ONE_BYTE: return legacy;
    case MAP_0F: return two_byte_map[opcode.byte];
    case MAP_APX: return (char)(legacy == 'b' ? 'B' : strchr("BZtT", legacy) ? legacy : 'm');
    default: return (char)(opcode.map < strlen(by_map) ? by_map[opcode.map] : 'x');
    }
}

/* Returns the byte's middle field, which for some opcodes picks the operation. */
static unsigned skip_modrm(struct cursor *bytes)
{
    uint8_t modrm = cursor_u8(bytes);
    unsigned mode = modrm >> 6, base = modrm & 7;
    if (mode != 3 && base == 4)
        base = cursor_u8(bytes) & 7;
    cursor_skip(bytes, mode == 1 ? 1 : mode == 2 || (mode == 0 && base == 5) ? 4 : 0);
    return modrm >> 3 & 7;
}

static size_t immediate_size(struct opcode opcode, char operands, unsigned operation)
{
    size_t word = opcode.is_16_bit && !opcode.is_64_bit ? 2 : 4;
    switch (operands) {
    case 'b':
    case 'B': return 1;
    case 'w': return 2;
    case 'e': return 3;
    case 'd':
    case 'D': return 4;
    case 'z':
    case 'Z': return word;
    case 'v': return opcode.is_64_bit ? 8 : word;
    case 'o': return opcode.has_short_address ? 4 : 8;
    case 't': return operation < 2;
    case 'T': return operation < 2 ? word : 0;
    default: return 0;
    }
}

/* The only branches that capstone lacks are APX's: through one of the new registers, and `jmpabs`. */
static enum instruction_kind kind_of(struct opcode opcode, unsigned operation)
{
    if (opcode.map == MAP_0F && (opcode.byte == 0xb9 || opcode.byte == 0xff))
        return INSTRUCTION_TRAP;
    if (opcode.map != MAP_ONE_BYTE)
        return INSTRUCTION_PLAIN;
    if (opcode.byte == 0xff && (operation == 2 || operation == 3))
        return INSTRUCTION_INDIRECT_CALL;
    if (opcode.byte == 0xff && (operation == 4 || operation == 5))
        return INSTRUCTION_INDIRECT_JUMP;
    return opcode.has_rex2 && opcode.byte == 0xa1 ? INSTRUCTION_JUMP : INSTRUCTION_PLAIN;
}

static struct instruction read_encoding(struct cursor bytes, uint64_t address)
{
    (void)address;
    const uint8_t *start = bytes.at;
    if (cursor_left(&bytes) > LONGEST_INSTRUCTION)
        bytes.end = start + LONGEST_INSTRUCTION;
    struct opcode opcode = read_opcode(&bytes);
    char operands = operands_of(opcode);
    unsigned operation = strchr("mBDZtT", operands) ? skip_modrm(&bytes) : 0;
    struct cursor immediate = cursor_take(&bytes, immediate_size(opcode, operands, operation));
    if (bytes.failed || operands == 'x')
        return (struct instruction){0};
    enum instruction_kind kind = kind_of(opcode, operation);
    return (struct instruction){(uint8_t)(bytes.at - start), kind,
                                kind == INSTRUCTION_JUMP ? cursor_u64(&immediate) : 0};
}

const struct architecture architecture_x86_64 = {CS_ARCH_X86, CS_MODE_64, rules, read_encoding};
const struct architecture architecture_i386 = {CS_ARCH_X86, CS_MODE_32, rules, read_encoding};
