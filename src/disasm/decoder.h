/* Decodes one instruction with capstone. A decoder belongs to one thread. */
#pragma once

#include "base/buffer.h"
#include "disasm/instruction.h"

struct decoder;

/* `machine` is an ELF e_machine. NULL if pgen does not know that processor. */
struct decoder *decoder_new(uint16_t machine);
struct instruction decoder_decode(struct decoder *decoder, struct bytes bytes, uint64_t address);
/* Appends the instruction as assembly. */
void decoder_spell(struct buffer *out, struct decoder *decoder, struct bytes bytes, uint64_t address);
/* `steps` end with an indirect jump, and their bytes start at `bytes`. */
struct jump_source decoder_trace_jump(const struct decoder *decoder, const struct step *steps, size_t count,
                                      const uint8_t *bytes);
void decoder_free(struct decoder *decoder);
