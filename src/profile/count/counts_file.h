/* llvm-profgen's "unsymbolized profile": runs and branches as text, flat or by context. */
#pragma once

#include "base/buffer.h"
#include "profile/count/counts.h"
#include "profile/count/program.h"

/* What the addresses in the file are counted from. */
struct address_base {
    bool is_offset;        /* if not, they are the binary's own */
    bool is_first_segment; /* rather than the first with code */
};

bool counts_file_recognizes(const struct input_file *file);
/* Adds to `counts`. The file has no periods, so weights equal counts. Refuses counts that do not fit the program. */
MUST_USE struct error *counts_file_read(struct counts *counts, const struct input_file *file,
                                        const struct program *program, struct address_base base);
/* `contexts` is NULL for a flat file. */
void counts_file_write(struct buffer *out, const struct flow *flow, const struct paths *contexts,
                       const struct binary *binary, struct address_base base);
