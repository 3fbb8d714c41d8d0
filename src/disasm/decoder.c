#include "disasm/decoder.h"

#include <ctype.h>
#include <elf.h>

#include "base/table.h"
#include "disasm/architecture.h"

static const struct {
    uint16_t machine;
    const struct architecture *architecture;
} architectures[] = {
    {EM_X86_64, &architecture_x86_64},
    {EM_386, &architecture_i386},
    {EM_AARCH64, &architecture_aarch64},
};

struct decoder {
    const struct architecture *architecture;
    csh handle;
    cs_insn *decoded;
    struct table shapes;
};

struct shape_slot {
    uint64_t key;
    enum instruction_kind kind;
    uint8_t traits;
};

struct decoder *decoder_new(uint16_t machine)
{
    for (size_t i = 0; i < COUNT_OF(architectures); i++) {
        const struct architecture *architecture = architectures[i].architecture;
        csh handle;
        if (architectures[i].machine != machine ||
            cs_open(architecture->capstone_architecture, architecture->capstone_mode, &handle) != CS_ERR_OK)
            continue;
        struct decoder *decoder = memory_zeroed(1, sizeof *decoder);
        *decoder = (struct decoder){architecture, handle, .decoded = cs_malloc(handle)};
        if (!decoder->decoded)
            memory_exhausted();
        return decoder;
    }
    return NULL;
}

/* Prefixes come before a mnemonic, and a branch's target after its other operands. */
static const char *last_word(const char *text)
{
    const char *space = strrchr(text, ' ');
    return space ? space + 1 : text;
}

static const struct mnemonic_rule *find_rule(const struct mnemonic_rule *rule, const cs_insn *decoded)
{
    const char *mnemonic = last_word(decoded->mnemonic);
    for (; rule->pattern; rule++) {
        size_t same = 0;
        while (mnemonic[same] && mnemonic[same] == rule->pattern[same])
            same++;
        if ((rule->pattern[same] == '*' || rule->pattern[same] == mnemonic[same]) &&
            (!rule->operand || strstr(decoded->op_str, rule->operand)))
            break;
    }
    return rule;
}

/* The operand's text is there anyway, while capstone's detail mode would slow every instruction by a fifth. */
static bool read_target(const char *operands, uint64_t *target)
{
    const char *number = last_word(operands);
    number += *number == '#';
    char *end;
    *target = strtoull(number, &end, 0);
    return isdigit((unsigned char)*number) && !*end;
}

static struct instruction decode_anew(struct decoder *decoder, struct bytes bytes, uint64_t address)
{
    struct bytes rest = bytes;
    uint64_t next = address;
    const struct mnemonic_rule *rule = NULL;
    if (cs_disasm_iter(decoder->handle, &rest.data, &rest.size, &next, decoder->decoded))
        rule = find_rule(decoder->architecture->rules, decoder->decoded);
    if (!rule || rule->is_missized)
        return decoder->architecture->read_encoding(cursor_over(bytes), address);

    struct instruction instruction = {(uint8_t)decoder->decoded->size, rule->traits, rule->kind, 0};
    if (strchr(decoder->decoded->op_str, '[') && !(rule->traits & INSTRUCTION_IS_PADDING) &&
        strcmp(decoder->decoded->mnemonic, "lea") != 0)
        instruction.traits |= INSTRUCTION_USES_MEMORY;
    if (instruction_is_direct(rule->kind) && !read_target(decoder->decoded->op_str, &instruction.target)) {
        instruction.kind = rule->kind == INSTRUCTION_CALL ? INSTRUCTION_INDIRECT_CALL : INSTRUCTION_INDIRECT_JUMP;
        instruction.target = 0;
    }
    return instruction;
}

/* capstone takes ten times as long as a look-up. A shape is remembered only if capstone bears it out. */
struct instruction decoder_decode(struct decoder *decoder, struct bytes bytes, uint64_t address)
{
    const struct architecture *architecture = decoder->architecture;
    struct shape shape =
        architecture->read_shape ? architecture->read_shape(cursor_over(bytes), address) : (struct shape){0};
    const struct shape_slot *known = table_find(&decoder->shapes, struct shape_slot, shape.key);
    if (known)
        return (struct instruction){shape.length, known->traits, known->kind,
                                    instruction_is_direct(known->kind) ? shape.target : 0};
    struct instruction instruction = decode_anew(decoder, bytes, address);
    if (shape.key && instruction.length == shape.length &&
        (!instruction_is_direct(instruction.kind) || instruction.target == shape.target))
        *table_slot(&decoder->shapes, struct shape_slot, shape.key) =
            (struct shape_slot){shape.key, instruction.kind, instruction.traits};
    return instruction;
}

void decoder_spell(struct buffer *out, struct decoder *decoder, struct bytes bytes, uint64_t address)
{
    if (cs_disasm_iter(decoder->handle, &bytes.data, &bytes.size, &address, decoder->decoded)) {
        buffer_text(out, decoder->decoded->mnemonic);
        buffer_repeat(out, ' ', *decoder->decoded->op_str != '\0');
        buffer_text(out, decoder->decoded->op_str);
        return;
    }
    for (size_t i = 0; i < bytes.size; i++)
        buffer_printf(out, "%s0x%02x", i == 0 ? ".byte " : ", ", bytes.data[i]);
}

struct jump_source decoder_trace_jump(const struct decoder *decoder, const struct step *steps, size_t count,
                                      const uint8_t *bytes)
{
    return decoder->architecture->trace_jump(steps, count, bytes);
}

void decoder_free(struct decoder *decoder)
{
    if (!decoder)
        return;
    cs_free(decoder->decoded, 1);
    table_free(&decoder->shapes);
    cs_close(&decoder->handle);
    free(decoder);
}
