/* A line table is a program for a small machine, which emits a row for each place where the source position changes.
 * Rows come in sequences of rising addresses. There is no index, so the whole program has to be run. */
#include "elf/dwarf/lines.h"

#include <dwarf.h>

struct program {
    struct cursor opcodes, file_lists;
    struct encoding encoding;
    const uint8_t *operand_counts; /* of the standard opcodes, from 1 */
    uint8_t instruction_size, opcode_base;
    struct step {
        uint32_t address;
        uint32_t line; /* wraps around to go back */
    } special[256];    /* what each special opcode adds */
};

struct collector {
    const struct binary *binary;
    struct line_requests *requests;
    struct line_rows *rows;
    struct line_request *next, *end; /* the first request that ends above the open row */
    struct line_row open;            /* it ends where the next row starts */
    uint32_t column_mask;
    bool in_sequence;
};

static bool read_program(struct program *program, const struct unit *unit)
{
    struct cursor section = dwarf_file_cursor(unit->file, DEBUG_LINE, unit->lines_offset);
    uint8_t offset_size;
    program->opcodes = dwarf_take_length(&section, &offset_size);
    uint16_t version = cursor_u16(&program->opcodes);
    cursor_skip(&program->opcodes, version >= 5 ? 2 : 0); /* the sizes of addresses and segments */
    struct cursor header = cursor_take(&program->opcodes, cursor_uint(&program->opcodes, offset_size));
    program->instruction_size = cursor_u8(&header);
    cursor_skip(&header, version >= 4 ? 2 : 1); /* operations per instruction, and whether rows start as statements */
    int8_t line_base = (int8_t)cursor_u8(&header);
    uint8_t line_range = cursor_u8(&header);
    program->opcode_base = cursor_u8(&header);
    program->operand_counts = cursor_take(&header, program->opcode_base - 1U).at;
    program->file_lists = header;
    program->encoding = (struct encoding){version, unit->encoding.address_size, offset_size};
    if (header.failed || line_range == 0 || version < 2 || version > 5)
        return false;
    for (int opcode = program->opcode_base; opcode < 256; opcode++) {
        int adjusted = opcode - program->opcode_base;
        program->special[opcode] = (struct step){(uint32_t)(adjusted / line_range * program->instruction_size),
                                                 (uint32_t)(line_base + adjusted % line_range)};
    }
    return true;
}

static void add_row(struct line_rows *rows, struct line_request *request, struct line_row row)
{
    row.start = MAX(row.start, request->start);
    row.end = MIN(row.end, request->end);
    if (request->count == 0) {
        request->first = rows->count;
    } else {
        struct line_row *last = &rows->items[request->first + request->count - 1];
        /* Folded functions each keep their rows. Those of the first serve for all. */
        if (row.start < last->end || last != vector_last(rows))
            return;
        if (row.start == last->end && row.line == last->line && row.discriminator == last->discriminator &&
            row.column == last->column && row.file == last->file) {
            last->end = row.end;
            return;
        }
    }
    vector_push(rows, row);
    request->count++;
}

static void start_sequence(struct collector *collector, uint64_t address)
{
    collector->in_sequence = true;
    collector->next = collector->end;
    if (vector_covering(&collector->binary->code, address)) /* or else the linker discarded it */
        collector->next = vector_floor(collector->requests, start, address) ?: collector->requests->items;
}

struct machine {
    uint64_t address;
    uint32_t line, discriminator, column, file;
};

static inline void emit(struct collector *collector, struct machine machine)
{
    uint64_t address = machine.address;
    struct line_row *open = &collector->open;
    if (!collector->in_sequence) {
        start_sequence(collector, address);
    } else if (collector->next < collector->end && address > MAX(collector->next->start, open->start)) {
        open->end = address;
        while (collector->next < collector->end && collector->next->end <= open->start)
            collector->next++;
        for (struct line_request *request = collector->next; request < collector->end && request->start < address;
             request++)
            add_row(collector->rows, request, *open);
    }
    *open = (struct line_row){.start = address,
                              .line = machine.line,
                              .discriminator = machine.discriminator,
                              .column = machine.column & collector->column_mask,
                              .file = machine.file & collector->column_mask};
}

static inline void run_extended(struct cursor operands, struct machine *machine, struct collector *collector)
{
    uint8_t opcode = cursor_u8(&operands);
    if (opcode == DW_LNE_set_discriminator) {
        machine->discriminator = (uint32_t)cursor_uleb(&operands);
    } else if (opcode == DW_LNE_set_address) {
        machine->address = cursor_left(&operands) >= 8 ? cursor_u64(&operands) : cursor_u32(&operands);
    } else if (opcode == DW_LNE_end_sequence) {
        emit(collector, *machine);
        collector->in_sequence = false;
        *machine = (struct machine){.line = 1, .file = 1};
    }
}

static bool run(const struct program *program, struct collector *collector)
{
    struct machine machine = {.line = 1, .file = 1};
    struct cursor opcodes = program->opcodes;
    while (cursor_left(&opcodes) > 0) {
        uint8_t opcode = cursor_u8(&opcodes);
        if (opcode >= program->opcode_base) {
            machine.address += program->special[opcode].address;
            machine.line += program->special[opcode].line;
            opcode = DW_LNS_copy;
        }
        switch (opcode) {
        case DW_LNS_copy:
            emit(collector, machine);
            machine.discriminator = 0;
            break;
        case 0: run_extended(cursor_take(&opcodes, cursor_uleb(&opcodes)), &machine, collector); break;
        case DW_LNS_advance_pc: machine.address += cursor_uleb(&opcodes) * program->instruction_size; break;
        case DW_LNS_advance_line: machine.line += (uint32_t)cursor_sleb(&opcodes); break;
        case DW_LNS_set_column: machine.column = (uint32_t)cursor_uleb(&opcodes); break;
        case DW_LNS_set_file: machine.file = (uint32_t)cursor_uleb(&opcodes); break;
        case DW_LNS_const_add_pc: machine.address += program->special[255].address; break;
        case DW_LNS_fixed_advance_pc: machine.address += cursor_u16(&opcodes); break;
        default:
            for (unsigned count = program->operand_counts[opcode - 1]; count > 0; count--)
                cursor_uleb(&opcodes);
        }
    }
    return !opcodes.failed;
}

bool lines_read(const struct unit *unit, const struct binary *binary, bool with_columns, struct line_requests *requests,
                struct line_rows *rows)
{
    rows->count = 0;
    if (!unit->has_lines || requests->count == 0)
        return true;
    struct program program;
    struct collector collector = {binary, requests, rows, .end = requests->items + requests->count,
                                  .column_mask = with_columns ? UINT32_MAX : 0};
    return read_program(&program, unit) && run(&program, &collector);
}

struct cursor lines_file_lists(const struct unit *unit, struct encoding *encoding)
{
    struct program program;
    if (!unit->has_lines || !read_program(&program, unit))
        return cursor_over((struct bytes){0});
    *encoding = program.encoding;
    return program.file_lists;
}
