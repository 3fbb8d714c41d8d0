#include <elf.h>

#include "disasm/blocks.h"
#include "support/check.h"

enum { AT = 0x1000 };

static void check(uint16_t machine, struct bytes bytes, enum instruction_kind kind, uint64_t target)
{
    struct decoder *decoder = decoder_new(machine);
    uint8_t padded[32] = {0};
    memcpy(padded, bytes.data, bytes.size);
    struct instruction whole = decoder_decode(decoder, (struct bytes){padded, sizeof padded}, AT);
    struct instruction cut = decoder_decode(decoder, (struct bytes){padded, bytes.size - 1}, AT);
    decoder_free(decoder);
    assert_int_equal(whole.length, bytes.size);
    assert_int_equal(whole.kind, kind);
    assert_int_equal(whole.target, target);
    assert_int_equal(cut.length, 0);
}

#define X86(text, kind, target) \
    check(EM_X86_64, (struct bytes){(const uint8_t *)(text), sizeof(text) - 1}, INSTRUCTION_##kind, target)
#define ARM(word, kind, target) \
    check(EM_AARCH64, (struct bytes){(const uint8_t *)&(uint32_t){word}, 4}, INSTRUCTION_##kind, target)

TEST(x86_branches)
{
    X86("\xe8\x10\0\0\0", CALL, AT + 0x15);
    X86("\xff\x15\x10\0\0\0", INDIRECT_CALL, 0);
    X86("\xeb\xfe", JUMP, AT);
    X86("\xf2\xe9\x10\0\0\0", JUMP, AT + 0x16); /* bnd jmp */
    X86("\x3e\xff\xe0", INDIRECT_JUMP, 0);      /* notrack jmp */
    X86("\x0f\x85\x10\0\0\0", CONDITIONAL, AT + 0x16);
    X86("\xe2\xfe", CONDITIONAL, AT); /* loop */
    X86("\xf3\xc3", RETURN, 0);
    X86("\x0f\x0b", TRAP, 0);
}

TEST(x86_that_capstone_lacks_or_missizes)
{
    X86("\x67\x0f\xb9\x40\x02", TRAP, 0);                         /* ud1 2(%eax), %eax */
    X86("\xc5\xfb\x93\xc0", PLAIN, 0);                            /* kmovd */
    X86("\x62\xf3\x75\x48\x25\x44\x24\x01\xfe", PLAIN, 0);        /* vpternlogd */
    X86("\x62\xf5\x74\x48\x58\xc2", PLAIN, 0);                    /* vaddph */
    X86("\xc4\xe2\x78\x49\xc0", PLAIN, 0);                        /* tilerelease */
    X86("\xd5\x18\xb8\1\2\3\4\5\6\7\x08", PLAIN, 0);              /* movabs to %r16 */
    X86("\x62\xf4\x7c\x18\x81\xc1\1\2\3\4", PLAIN, 0);            /* add with a new destination */
    X86("\xd5\x10\xff\xd4", INDIRECT_CALL, 0);                    /* call *%r20 */
    X86("\xd5\x00\xa1\x08\x07\x06\x05\0\0\0\0", JUMP, 0x5060708); /* jmpabs */
}

TEST(aarch64_branches_and_atomics)
{
    ARM(0x94000004, CALL, AT + 16);
    ARM(0x17ffffff, JUMP, AT - 4);
    ARM(0xd63f0100, INDIRECT_CALL, 0);
    ARM(0xd61f0100, INDIRECT_JUMP, 0);
    ARM(0xd65f03c0, RETURN, 0);
    ARM(0x54000041, CONDITIONAL, AT + 8);
    ARM(0x36180040, CONDITIONAL, AT + 8); /* tbz */
    ARM(0x54fffff1, CONDITIONAL, AT - 4); /* bc.ne */
    ARM(0xd65f0bff, RETURN, 0);           /* retaa */
    ARM(0xd73f0909, INDIRECT_CALL, 0);    /* blraa */
    ARM(0xd71f0909, INDIRECT_JUMP, 0);    /* braa */
    ARM(0xb8e10002, PLAIN, 0);            /* ldaddal */
    ARM(0x0a220020, PLAIN, 0);            /* bic, which starts like a branch */
    ARM(0xd4200020, TRAP, 0);
}

TEST(blocks_start_at_targets_and_after_branches_but_not_after_calls)
{
    /* push; loop: test; je skip; call; skip: dec; jne loop; ret */
    static const uint8_t bytes[] = {0x55, 0x85, 0xff, 0x74, 0x06, 0xe8, 0, 1, 0, 0, 0x90, 0xff, 0xc9, 0x75, 0xf2, 0xc3};
    static const uint64_t expected[][3] = {{0, 0, 1}, {1, 3, 5}, {5, 10, 11}, {11, 13, 15}, {15, 15, 16}};
    CLEANUP(code_close) struct code code;
    assert_true(code_open(&code, EM_X86_64, &one_worker));
    code_add_region(&code, AT, (struct bytes){bytes, sizeof bytes});
    struct code_reader reader = code_reader(&code, 0);
    AUTO_VECTOR struct blocks blocks = {0};
    blocks_find(&blocks, &reader, (struct interval){AT, AT + sizeof bytes});
    assert_int_equal(blocks.count, COUNT_OF(expected));
    for (size_t i = 0; i < blocks.count; i++) {
        const uint64_t found[] = {blocks.items[i].start - AT, blocks.items[i].last - AT, blocks.items[i].end - AT};
        assert_memory_equal(found, expected[i], sizeof found);
    }
}
