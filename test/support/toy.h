/* A tiny x86-64 program, written as an ELF file with DWARF, so that tests can state whole profiles by hand.
 *
 *     10 main() {                      TOY_MAIN        push %rbp          line 11
 *     12     do { if (x)               TOY_LOOP        test %edi, %edi    line 12
 *                                      TOY_SKIP        je   TOY_RESUME    line 12
 *     13         leaf();               TOY_CALL        call TOY_LEAF      line 13
 *     14         square();             TOY_RESUME      imul %eax, %eax    line 31, inlined from square() on line 30
 *     15     } while (--n);            TOY_COUNT_DOWN  dec  %ecx          line 15, discriminator 1
 *                                      TOY_LATCH       jne  TOY_LOOP      line 15, discriminator 1
 *     16 }                                             pop  %rbp          line 16
 *                                      TOY_MAIN_RETURN ret                line 16
 *     20 leaf() {                      TOY_LEAF        inc  %eax          line 21
 *     22 }                             TOY_LEAF_RETURN ret                line 22
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Offsets from the start of the code. */
enum {
    TOY_MAIN = 0x00,
    TOY_LOOP = 0x01,
    TOY_SKIP = 0x03,
    TOY_CALL = 0x05,
    TOY_RESUME = 0x0a,
    TOY_COUNT_DOWN = 0x0d,
    TOY_LATCH = 0x0f,
    TOY_MAIN_RETURN = 0x12,
    TOY_LEAF = 0x20,
    TOY_LEAF_RETURN = 0x22,
};

enum { TOY_OFFSET = 0x1000, TOY_ADDRESS = 0x1000 };

/* Zero means the usual. */
struct toy {
    uint64_t address, offset; /* of the code */
    const char *build_id;     /* its bytes */
    const char *leaf_name;
    uint32_t latch_discriminator, call_discriminator;
    unsigned extra_inline_depth; /* square() inlines itself so many times */
    uint64_t code_size;          /* what the segment claims */
    uint64_t inflated_size;      /* .debug_info claims to be compressed, and this large */
    bool is_stripped, is_flow_sensitive;
    bool is_another_build; /* the same size, with other instructions */
};

void toy_write(const char *path, struct toy toy);
