#include <elf.h>

#include "disasm/graph.h"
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

enum { TABLE = 0x2000 };

/* Describes each block as "START>TARGET,TARGET", in offsets. */
static void check_graph(uint16_t machine, struct bytes bytes, struct bytes table, struct graph_request request,
                        const char *expected)
{
    CLEANUP(code_close) struct code code;
    assert_true(code_open(&code, machine, &one_worker));
    code_add_region(&code, AT, bytes);
    code_add_data(&code, TABLE, table);
    struct code_reader reader = code_reader(&code, 0);
    request.extent = (struct interval){AT, request.extent.end ?: AT + bytes.size};
    CLEANUP(graph_free) struct graph graph;
    graph_build(&graph, &reader, &request);
    AUTO_VECTOR struct buffer found = {0};
    vector_each (block, &graph.blocks) {
        buffer_printf(&found, "%s%d%s", found.count ? " " : "", (int)(block->start - AT),
                      block->is_landing_pad ? "!" : "");
        for (uint32_t i = 0; i < block->target_count; i++)
            buffer_printf(&found, "%c%d", i ? ',' : '>', (int)(graph.targets.items[block->first_target + i] - AT));
    }
    assert_string_equal(buffer_string(&found), expected);
}

#define BYTES(type, ...) \
    (struct bytes) \
    { \
        (const uint8_t *)(const type[]){__VA_ARGS__}, sizeof((const type[]){__VA_ARGS__}) \
    }
#define NO_TABLE ((struct bytes){0})

TEST(blocks_start_at_targets_and_after_branches_but_not_after_calls)
{
    /* push; loop: test; je skip; call; nop; skip: dec; jne loop; ret */
    struct bytes bytes =
        BYTES(uint8_t, 0x55, 0x85, 0xff, 0x74, 0x06, 0xe8, 0, 1, 0, 0, 0x90, 0xff, 0xc9, 0x75, 0xf2, 0xc3);
    check_graph(EM_X86_64, bytes, NO_TABLE, (struct graph_request){0}, "0 1>11 5 11>1 15");
    check_graph(EM_X86_64, bytes, NO_TABLE, (struct graph_request){.landing_pads = {&(uint64_t){AT + 10}, 1}},
                "0 1>11 5 10! 11>1 15");
}

TEST(x86_jump_tables_end_at_their_bounds_check)
{
    /* cmp $1, %edi; ja last; lea TABLE(%rip), %rcx; movslq (%rcx,%rdi,4), %rax; add %rcx, %rax; jmp *%rax; 4 * inc */
    struct bytes relative =
        BYTES(uint8_t, 0x83, 0xff, 1, 0x77, 22, 0x48, 0x8d, 0x0d, 0xf4, 0x0f, 0, 0, 0x48, 0x63, 0x04, 0xb9, 0x48, 0x01,
              0xc8, 0xff, 0xe0, 0xff, 0xc0, 0xff, 0xc0, 0xff, 0xc0, 0xff, 0xc0);
    check_graph(EM_X86_64, relative, BYTES(int32_t, AT + 23 - TABLE, AT + 21 - TABLE, AT + 25 - TABLE),
                (struct graph_request){0}, "0>27 5>21,23 21 23 27");
}

TEST(x86_jump_tables_without_a_check_end_where_they_lead_nowhere)
{
    /* jmp *TABLE(,%rdi,8); 3 * inc */
    struct bytes absolute = BYTES(uint8_t, 0xff, 0x24, 0xfd, 0, 0x20, 0, 0, 0xff, 0xc0, 0xff, 0xc0, 0xff, 0xc0);
    check_graph(EM_X86_64, absolute, BYTES(uint64_t, AT + 9, AT + 13, AT + 7, AT + 9, AT + 10, AT + 11),
                (struct graph_request){0}, "0>7,9 7 9");
}

TEST(aarch64_jump_tables)
{
    /* cmp w8, #1; b.hi last; adrp x11, TABLE; add x11, x11, #0; adr x9, cases; ldrb w10, [x11, x8];
     * add x9, x9, x10, lsl #2; br x9; cases: 4 * mov */
    struct bytes bytes = BYTES(uint32_t, 0x7100051f, 0x54000148, 0xb000000b, 0x9100016b, 0x10000089, 0x3868696a,
                               0x8b0a0929, 0xd61f0120, 0xaa0103e0, 0xaa0103e0, 0xaa0103e0, 0xaa0103e0);
    check_graph(EM_AARCH64, bytes, BYTES(uint8_t, 1, 0, 2), (struct graph_request){0}, "0>44 8>32,36 32 36 44");
}

TEST(a_cold_part_starts_a_block_where_it_jumps_back)
{
    /* je cold; inc; back: inc; ret; cold: jmp back */
    struct intervals parts = {&(struct interval){AT + 7, AT + 9}, 1};
    check_graph(EM_X86_64, BYTES(uint8_t, 0x74, 5, 0xff, 0xc0, 0xff, 0xc0, 0xc3, 0xeb, 0xfb), NO_TABLE,
                (struct graph_request){{AT, AT + 7}, &parts}, "0>7 2 4");
}
