/* x86. capstone lacks much of AVX-512 and all of AMX and APX, but every instruction has the same outline:
 *
 *     prefixes | an escape that picks an opcode map | opcode | ModRM, SIB, displacement | immediate
 *
 * so its length can be read without knowing what it does. See volume 2 of Intel's Software Developer's Manual, chapter
 * 2 and appendix A, and the APX specification.
 */
#include "base/memory.h"
#include "disasm/architecture.h"

static const struct mnemonic_rule rules[] = {
    {"jmp", .kind = INSTRUCTION_JUMP},
    {"ljmp", .kind = INSTRUCTION_JUMP},
    {"j*", .kind = INSTRUCTION_CONDITIONAL},
    {"loop*", .kind = INSTRUCTION_CONDITIONAL},
    {"xbegin", .kind = INSTRUCTION_CONDITIONAL},
    {"call", .kind = INSTRUCTION_CALL},
    {"lcall", .kind = INSTRUCTION_CALL},
    {"ret*", .kind = INSTRUCTION_RETURN},
    {"iret*", .kind = INSTRUCTION_RETURN},
    {"ud2", .kind = INSTRUCTION_TRAP},
    {"ud*", INSTRUCTION_TRAP, .is_missized = true},
    {"nop", .traits = INSTRUCTION_IS_PADDING},
    {"int3", .traits = INSTRUCTION_IS_PADDING},
    {"pop", .traits = INSTRUCTION_POPS},
    {"leave", .traits = INSTRUCTION_POPS},
    {"div*", .traits = INSTRUCTION_IS_SLOW},
    {"idiv", .traits = INSTRUCTION_IS_SLOW},
    {"vdiv*", .traits = INSTRUCTION_IS_SLOW},
    {"sqrt*", .traits = INSTRUCTION_IS_SLOW},
    {"vsqrt*", .traits = INSTRUCTION_IS_SLOW},
    {"stos*", .traits = INSTRUCTION_IS_SLOW},
    {"cmpxchg*", .traits = INSTRUCTION_IS_SLOW},
    {"xadd", .traits = INSTRUCTION_IS_SLOW},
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
    uint8_t byte, rex;
    bool is_16_bit, is_64_bit, has_short_address, has_rex2;
};

static uint8_t read_prefixes(struct cursor *bytes, struct opcode *opcode)
{
    static const bool is_prefix[256] = {[0x26] = true, [0x2e] = true, [0x36] = true, [0x3e] = true,
                                        [0x64] = true, [0x65] = true, [0x66] = true, [0x67] = true,
                                        [0xf0] = true, [0xf2] = true, [0xf3] = true};
    for (;;) {
        uint8_t byte = cursor_u8(bytes);
        bool is_rex = (byte & 0xf0) == 0x40;
        if (!is_rex && !is_prefix[byte])
            return byte;
        opcode->rex = is_rex ? byte : 0;
        opcode->is_64_bit = opcode->rex & 8;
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

enum { NO_REGISTER = 16, RIP };

/* Two operands: a register, and a register or a place in memory. */
struct modrm {
    unsigned operation; /* the middle field, which for some opcodes is not a register */
    unsigned reg, base, index, scale;
    bool is_memory;
    int64_t displacement;
};

static struct modrm read_modrm(struct cursor *bytes, uint8_t rex)
{
    uint8_t byte = cursor_u8(bytes);
    unsigned mode = byte >> 6, base = byte & 7;
    struct modrm modrm = {byte >> 3 & 7, (byte >> 3 & 7U) | (rex & 4U) << 1, .index = NO_REGISTER,
                          .is_memory = mode != 3};
    bool has_sib = mode != 3 && base == 4;
    if (has_sib) {
        byte = cursor_u8(bytes);
        base = byte & 7;
        unsigned index = (byte >> 3 & 7U) | (rex & 2U) << 2;
        modrm.index = index == 4 ? NO_REGISTER : index;
        modrm.scale = 1U << (byte >> 6);
    }
    bool has_base = mode != 0 || base != 5;
    modrm.base = has_base ? base | (rex & 1U) << 3 : has_sib ? NO_REGISTER : RIP;
    modrm.displacement = mode == 1 ? (int8_t)cursor_u8(bytes) : mode == 2 || !has_base ? (int32_t)cursor_u32(bytes) : 0;
    return modrm;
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

static bool has_modrm(char operands)
{
    return operands == 'm' || operands == 't' || (operands >= 'A' && operands <= 'Z');
}

struct outline {
    struct opcode opcode;
    unsigned operation;
    uint8_t length;      /* 0 if the bytes are no instruction */
    uint8_t head_length; /* up to the ModRM byte, with it */
    struct cursor immediate;
};

static inline struct outline read_outline(struct cursor bytes)
{
    const uint8_t *start = bytes.at;
    if (cursor_left(&bytes) > LONGEST_INSTRUCTION)
        bytes.end = start + LONGEST_INSTRUCTION;
    struct outline outline = {.opcode = read_opcode(&bytes)};
    char operands = operands_of(outline.opcode);
    outline.head_length = (uint8_t)(bytes.at - start + has_modrm(operands));
    outline.operation = has_modrm(operands) ? read_modrm(&bytes, 0).operation : 0;
    outline.immediate = cursor_take(&bytes, immediate_size(outline.opcode, operands, outline.operation));
    outline.length = bytes.failed || operands == 'x' ? 0 : (uint8_t)(bytes.at - start);
    return outline;
}

static struct instruction read_encoding(struct cursor bytes, uint64_t address)
{
    (void)address;
    struct outline outline = read_outline(bytes);
    enum instruction_kind kind = outline.length > 0 ? kind_of(outline.opcode, outline.operation) : INSTRUCTION_PLAIN;
    return (struct instruction){outline.length, 0, kind, kind == INSTRUCTION_JUMP ? cursor_u64(&outline.immediate) : 0};
}

/* The key is the head, with its length in the top byte. A branch's distance is 1 or 4 bytes. */
static struct shape read_shape(struct cursor bytes, uint64_t address)
{
    struct outline outline = read_outline(bytes);
    if (outline.length == 0 || outline.head_length >= sizeof(uint64_t) || cursor_left(&bytes) < sizeof(uint64_t))
        return (struct shape){0};
    uint64_t head = cursor_u64(&bytes) & ((UINT64_C(1) << 8 * outline.head_length) - 1);
    int64_t distance = cursor_left(&outline.immediate) == 1 ? (int8_t)cursor_u8(&outline.immediate)
                                                            : (int32_t)cursor_u32(&outline.immediate);
    return (struct shape){head | (uint64_t)outline.head_length << 56, outline.length,
                          address + outline.length + (uint64_t)distance};
}

enum { ADD_TO = 0x01, ADD_FROM = 0x03, COMPARE_EAX = 0x3d, COMPARE_AL = 0x3c, MOVSXD = 0x63, MOV = 0x8b, LEA = 0x8d };

/* An instruction of the one-byte map, taken apart. */
struct form {
    const struct step *step;
    uint8_t opcode; /* 0 for the other maps */
    struct modrm modrm;
    struct cursor immediate;
};

/* The instructions up to a jump, which are read backwards. */
struct run_up {
    const struct step *steps;
    size_t count;
    const uint8_t *bytes;
};

static struct form take_last(struct run_up *run_up)
{
    const struct step *step = &run_up->steps[--run_up->count];
    struct form form = {step, .immediate = cursor_over((struct bytes){
                                  run_up->bytes + (step->address - run_up->steps->address), step->instruction.length})};
    struct opcode opcode = read_opcode(&form.immediate);
    form.opcode = opcode.map == MAP_ONE_BYTE && !opcode.has_rex2 ? opcode.byte : 0;
    if (form.opcode && has_modrm(one_byte_map[form.opcode]))
        form.modrm = read_modrm(&form.immediate, opcode.rex);
    return form;
}

/* Goes back to the last addition, load or `lea` into a register. Its opcode is 0 if there is none within reach. */
static struct form find_writer(struct run_up *run_up, unsigned target, size_t reach, bool only_lea)
{
    for (; run_up->count > 0 && reach > 0; reach--) {
        struct form form = take_last(run_up);
        bool writes_reg = form.opcode == ADD_FROM || form.opcode == MOVSXD || form.opcode == MOV || form.opcode == LEA;
        bool writes = writes_reg ? form.modrm.reg == target
                                 : form.opcode == ADD_TO && !form.modrm.is_memory && form.modrm.base == target;
        if (writes && (!only_lea || (form.opcode == LEA && form.modrm.base == RIP)))
            return form;
    }
    return (struct form){0};
}

/* The number of cases that `cmp $N, ...; ja` lets through to the jump, or 0. */
static uint32_t find_bound(struct run_up run_up)
{
    bool is_after_ja = false;
    for (size_t reach = FARTHEST_ENTRY_LOAD; run_up.count > 0 && reach > 0; reach--) {
        struct form form = take_last(&run_up);
        const uint8_t *bytes = run_up.bytes + (form.step->address - run_up.steps->address);
        bool is_compare = form.opcode == COMPARE_AL || form.opcode == COMPARE_EAX ||
                          (form.opcode >= 0x80 && form.opcode <= 0x83 && form.modrm.operation == 7);
        if (is_after_ja)
            return is_compare ? (uint32_t)cursor_uint(&form.immediate, cursor_left(&form.immediate)) + 1 : 0;
        is_after_ja = form.step->instruction.kind == INSTRUCTION_CONDITIONAL &&
                      (bytes[0] == 0x77 || (bytes[0] == 0x0f && bytes[1] == 0x87));
        if (form.step->instruction.kind != INSTRUCTION_PLAIN && !is_after_ja)
            break;
    }
    return 0;
}

static uint64_t address_in(struct form form)
{
    uint64_t next = form.step->address + form.step->instruction.length;
    return (uint64_t)form.modrm.displacement + (form.modrm.base == RIP ? next : 0);
}

/* A load of the whole target: from slot(%rip), or from table(,%index,8). */
static struct jump_source source_of_load(struct form load)
{
    bool is_table = load.modrm.base == NO_REGISTER && load.modrm.scale == 8 && load.modrm.index != NO_REGISTER;
    if (!is_table && load.modrm.base != RIP)
        return (struct jump_source){0};
    return (struct jump_source){is_table ? JUMP_FROM_TABLE : JUMP_FROM_SLOT, address_in(load), .entry_size = 8};
}

/* Position-independent code has: lea table(%rip), %base; movslq (%base,%index,4), %r; add %base, %r; jmp *%r */
static struct jump_source source_of_sum(struct run_up run_up, struct form sum)
{
    const unsigned terms[] = {sum.modrm.reg, sum.modrm.base};
    for (size_t i = 0; i < COUNT_OF(terms); i++) {
        struct run_up before_load = run_up, before_sum = run_up;
        struct form load = find_writer(&before_load, terms[i], FARTHEST_ENTRY_LOAD, false);
        bool is_entry = load.modrm.is_memory && load.modrm.index != NO_REGISTER &&
                        (load.opcode == MOVSXD ? load.modrm.base == terms[1 - i] : load.opcode == MOV);
        struct form lea = find_writer(&before_sum, terms[1 - i], is_entry ? FARTHEST_TABLE_LOAD : 0, true);
        if (lea.opcode)
            return (struct jump_source){JUMP_FROM_TABLE, address_in(lea), address_in(lea), .entry_size = 4,
                                        .is_signed = true};
    }
    return (struct jump_source){0};
}

static struct jump_source trace_jump(const struct step *steps, size_t count, const uint8_t *bytes)
{
    struct run_up run_up = {steps, count, bytes};
    struct form jump = take_last(&run_up);
    uint32_t bound = find_bound(run_up);
    struct form writer =
        jump.modrm.is_memory ? jump : find_writer(&run_up, jump.modrm.base, FARTHEST_ENTRY_LOAD, false);
    struct jump_source source = {0};
    if (writer.modrm.is_memory && (writer.step == jump.step || writer.opcode == MOV))
        source = source_of_load(writer);
    else if (!writer.modrm.is_memory && (writer.opcode == ADD_TO || writer.opcode == ADD_FROM))
        source = source_of_sum(run_up, writer);
    source.entry_count = bound;
    return source;
}

/* 32-bit code finds its tables through a register that holds its own address, which is not followed. */
static struct jump_source trace_nothing(const struct step *steps, size_t count, const uint8_t *bytes)
{
    (void)steps, (void)count, (void)bytes;
    return (struct jump_source){0};
}

const struct architecture architecture_x86_64 = {CS_ARCH_X86, CS_MODE_64, rules, read_encoding, trace_jump, read_shape};
const struct architecture architecture_i386 = {CS_ARCH_X86, CS_MODE_32, rules, read_encoding, trace_nothing, NULL};
