#include "support/toy.h"

#include <dwarf.h>
#include <elf.h>

#include "support/check.h"

enum { MAIN_SIZE = 0x13, LEAF_SIZE = 3, CODE_SIZE = TOY_LEAF + LEAF_SIZE, SQUARE_SIZE = 3 };
enum { UNIT = 1, FUNCTION, ORIGIN, INLINED };
enum { NULL_SECTION, TEXT, NOTE, SYMBOLS, STRINGS, ABBREV, INFO, LINE, SECTION_COUNT };

#define PUT(buffer, ...) buffer_bytes(buffer, (const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__}))

static void put_string(struct buffer *out, const char *text)
{
    buffer_bytes(out, text, strlen(text) + 1);
}

static void put_code(struct buffer *out, struct toy toy)
{
    if (toy.is_another_build) {
        while (out->count < CODE_SIZE)
            PUT(out, 0x48, 0xc7, 0xc0, 1, 2, 3, 4); /* mov $0x4030201, %rax */
        return;
    }
    PUT(out, 0x55, 0x85, 0xff, 0x74, 0x05, 0xe8, 0x16, 0, 0, 0, 0x0f, 0xaf, 0xc0, 0xff, 0xc9, 0x75, 0xf0, 0x5d, 0xc3);
    buffer_repeat(out, 0xcc, TOY_LEAF - MAIN_SIZE);
    PUT(out, 0xff, 0xc0, 0xc3);
}

static void put_abbreviations(struct buffer *out)
{
#define EXTENT DW_AT_low_pc, DW_FORM_addr, DW_AT_high_pc, DW_FORM_data1
#define NAMING DW_AT_name, DW_FORM_string, DW_AT_decl_line, DW_FORM_data1
    PUT(out, UNIT, DW_TAG_compile_unit, 1, EXTENT, DW_AT_stmt_list, DW_FORM_sec_offset, 0, 0);
    PUT(out, FUNCTION, DW_TAG_subprogram, 1, EXTENT, NAMING, 0, 0);
    PUT(out, ORIGIN, DW_TAG_subprogram, 0, NAMING, 0, 0);
    PUT(out, INLINED, DW_TAG_inlined_subroutine, 1, EXTENT);
    PUT(out, DW_AT_abstract_origin, DW_FORM_ref1, DW_AT_call_line, DW_FORM_data1, 0, 0, 0);
}

static void open_entry(struct buffer *out, uint8_t code, uint64_t address, uint8_t size)
{
    buffer_byte(out, code);
    buffer_u64(out, address);
    buffer_byte(out, size);
}

static void set_length(struct buffer *out)
{
    memcpy(out->items, &(uint32_t){(uint32_t)out->count - 4}, 4);
}

static void put_entries(struct buffer *out, struct toy toy)
{
    PUT(out, 0, 0, 0, 0, 4, 0, 0, 0, 0, 0, 8);
    open_entry(out, UNIT, toy.address, CODE_SIZE);
    buffer_u32(out, 0);
    uint8_t square = (uint8_t)out->count;
    PUT(out, ORIGIN, 's', 'q', 'u', 'a', 'r', 'e', 0, 30);
    open_entry(out, FUNCTION, toy.address + TOY_MAIN, MAIN_SIZE);
    PUT(out, 'm', 'a', 'i', 'n', 0, 10);
    for (unsigned depth = 0; depth <= toy.extra_inline_depth; depth++) {
        open_entry(out, INLINED, toy.address + TOY_RESUME, SQUARE_SIZE);
        PUT(out, square, depth == 0 ? 14 : 32);
    }
    buffer_repeat(out, 0, toy.extra_inline_depth + 2);
    open_entry(out, FUNCTION, toy.address + TOY_LEAF, LEAF_SIZE);
    put_string(out, toy.leaf_name);
    PUT(out, 20, 0, 0);
    set_length(out);
}

static void put_lines(struct buffer *out, struct toy toy)
{
    static const uint8_t rows[][2] = {{TOY_MAIN, 11},       {TOY_LOOP, 12},      {TOY_CALL, 13}, {TOY_RESUME, 31},
                                      {TOY_COUNT_DOWN, 15}, {TOY_LATCH + 2, 16}, {TOY_LEAF, 21}, {TOY_LEAF_RETURN, 22}};
    PUT(out, 0, 0, 0, 0, 4, 0, 27, 0, 0, 0, 1, 1, 1, 0, 1, 13, 0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1);
    PUT(out, 0, 't', '.', 'c', 0, 0, 0, 0, 0);
    PUT(out, 0, 9, DW_LNE_set_address);
    buffer_u64(out, toy.address);
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        if (rows[i][0] == TOY_COUNT_DOWN || rows[i][0] == TOY_CALL) {
            struct buffer operand = {0};
            buffer_uleb(&operand, rows[i][0] == TOY_CALL ? toy.call_discriminator : toy.latch_discriminator);
            PUT(out, 0, (uint8_t)(operand.count + 1), DW_LNE_set_discriminator);
            buffer_bytes(out, operand.items, operand.count);
            vector_free(&operand);
        }
        PUT(out, DW_LNS_advance_pc, (uint8_t)(rows[i][0] - (i ? rows[i - 1][0] : 0)));
        PUT(out, DW_LNS_advance_line, (uint8_t)(rows[i][1] - (i ? rows[i - 1][1] : 1)) & 0x7f, DW_LNS_copy);
    }
    PUT(out, DW_LNS_advance_pc, 1, 0, 1, DW_LNE_end_sequence);
    set_length(out);
}

static void put_symbol(struct buffer *sections, const char *name, int type, uint64_t address, uint64_t size)
{
    Elf64_Sym symbol = {
        (uint32_t)sections[STRINGS].count, (uint8_t)ELF64_ST_INFO(STB_GLOBAL, type), 0, TEXT, address, size};
    buffer_bytes(&sections[SYMBOLS], &symbol, sizeof symbol);
    put_string(&sections[STRINGS], name);
}

static void fill_sections(struct buffer *sections, struct toy toy)
{
    put_code(&sections[TEXT], toy);
    if (toy.build_id) {
        buffer_bytes(&sections[NOTE], &(Elf64_Nhdr){4, (uint32_t)strlen(toy.build_id), NT_GNU_BUILD_ID}, 12);
        put_string(&sections[NOTE], "GNU");
        buffer_text(&sections[NOTE], toy.build_id);
    }
    put_symbol(sections, "", STT_NOTYPE, 0, 0);
    put_symbol(sections, "main", STT_FUNC, toy.address + TOY_MAIN, MAIN_SIZE);
    put_symbol(sections, toy.leaf_name, STT_FUNC, toy.address + TOY_LEAF, LEAF_SIZE);
    put_symbol(sections, "_text", STT_NOTYPE, toy.address, 0);
    put_symbol(sections, "_stext", STT_NOTYPE, toy.address + TOY_LEAF, 0);
    if (toy.is_flow_sensitive)
        put_symbol(sections, "__llvm_fs_discriminator__", STT_OBJECT, 0, 1);
    if (toy.is_stripped)
        return;
    put_abbreviations(&sections[ABBREV]);
    if (toy.inflated_size)
        buffer_bytes(&sections[INFO], &(Elf64_Chdr){.ch_type = ELFCOMPRESS_ZLIB, .ch_size = toy.inflated_size}, 24);
    else
        put_entries(&sections[INFO], toy);
    put_lines(&sections[LINE], toy);
}

void toy_write(const char *path, struct toy toy)
{
    static const char *const names[] = {"",        ".text",         ".note",       ".symtab",
                                        ".strtab", ".debug_abbrev", ".debug_info", ".debug_line"};
    toy.address = toy.address ?: TOY_ADDRESS;
    toy.offset = toy.offset ?: TOY_OFFSET;
    toy.leaf_name = toy.leaf_name ?: "leaf";
    toy.latch_discriminator = toy.latch_discriminator ?: 2;
    struct buffer sections[SECTION_COUNT] = {0};
    fill_sections(sections, toy);
    Elf64_Shdr headers[SECTION_COUNT] = {
        [TEXT] = {.sh_flags = SHF_ALLOC | SHF_EXECINSTR, .sh_addr = toy.address},
        [NOTE] = {.sh_type = SHT_NOTE, .sh_addralign = 4},
        [SYMBOLS] = {.sh_type = SHT_SYMTAB, .sh_link = STRINGS, .sh_info = 1, .sh_entsize = sizeof(Elf64_Sym)},
        [STRINGS] = {.sh_type = SHT_STRTAB},
        [INFO] = {.sh_flags = toy.inflated_size ? SHF_COMPRESSED : 0},
    };
    for (size_t i = 1; i < SECTION_COUNT; i++) {
        headers[i].sh_name = (uint32_t)sections[STRINGS].count;
        put_string(&sections[STRINGS], names[i]);
    }
    AUTO_VECTOR struct buffer file = {0};
    buffer_repeat(&file, 0, toy.offset);
    for (size_t i = 1; i < SECTION_COUNT; i++) {
        headers[i].sh_type = headers[i].sh_type ?: SHT_PROGBITS;
        headers[i].sh_offset = file.count;
        headers[i].sh_size = sections[i].count;
        buffer_bytes(&file, sections[i].items, sections[i].count);
        buffer_repeat(&file, 0, -file.count % 8);
        vector_free(&sections[i]);
    }
    uint64_t size = toy.code_size ?: CODE_SIZE;
    Elf64_Phdr segment = {PT_LOAD, PF_R | PF_X, toy.offset, toy.address, toy.address, size, size, 0x1000};
    Elf64_Ehdr header = {{ELFMAG0, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
                         ET_DYN,
                         EM_X86_64,
                         EV_CURRENT,
                         .e_phoff = sizeof header,
                         .e_shoff = file.count,
                         .e_ehsize = sizeof header,
                         .e_phentsize = sizeof segment,
                         .e_phnum = 1,
                         .e_shentsize = sizeof *headers,
                         .e_shnum = SECTION_COUNT,
                         .e_shstrndx = STRINGS};
    memcpy(file.items, &header, sizeof header);
    memcpy(file.items + sizeof header, &segment, sizeof segment);
    buffer_bytes(&file, headers, sizeof headers);
    write_file(path, &file);
}
