/* Decodes one instruction with capstone. A decoder belongs to one thread. */
#pragma once

#include "base/cursor.h"
#include "disasm/instruction.h"

struct decoder;

/* `machine` is an ELF e_machine. NULL if pgen does not know that processor. */
struct decoder *decoder_new(uint16_t machine);
struct instruction decoder_decode(struct decoder *decoder, struct bytes bytes, uint64_t address);
void decoder_free(struct decoder *decoder);
