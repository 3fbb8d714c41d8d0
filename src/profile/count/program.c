#include "profile/count/program.h"

struct error *program_open(struct program *program, struct input_file *file, const char *debug_folder,
                           const struct workers *workers)
{
    *program = (struct program){.workers = workers};
    struct binary *binary = &program->binary;
    TRY(binary_open(binary, file, debug_folder));
    if (!code_open(&program->code, binary->image.machine, workers))
        return error_hint(error_new(binary->path, "is for a processor that pgen cannot decode (ELF machine %u)",
                                    binary->image.machine),
                          "pgen reads binaries for x86 and AArch64");
    vector_each (section, &binary->code)
        if (!section->is_plt)
            code_add_region(&program->code, section->start,
                            (struct bytes){section->bytes, section->end - section->start});
    vector_each (segment, &binary->image.segments)
        code_add_data(&program->code, segment->start,
                      cursor_rest(cursor_slice(cursor_over(binary->image.file.bytes), segment->offset,
                                               segment->end - segment->start)));
    return NULL;
}

static struct error *open_dwarf(struct program *program)
{
    return program->dwarf ? NULL : dwarf_open(&program->dwarf, &program->binary, program->workers);
}

struct error *program_read_source(struct source_map *map, struct program *program, struct source_query query)
{
    return open_dwarf(program) ?: source_map_read(map, program->dwarf, query);
}

struct error *program_read_variables(struct source_variables *variables, struct program *program)
{
    return open_dwarf(program) ?: source_variables_read(variables, program->dwarf);
}

struct error *program_find_producer(const char **producer, struct program *program, uint64_t address)
{
    return open_dwarf(program) ?: dwarf_find_producer(producer, program->dwarf, address);
}

struct interval program_symbol_extent(const struct program *program, uint64_t address)
{
    const struct symbols *symbols = &program->binary.symbols;
    const struct code_region *region = vector_covering(&program->code.regions, address);
    size_t next = vector_count_up_to(symbols, start, address);
    if (!region || next == 0 || symbols->items[next - 1].start < region->start)
        return (struct interval){0};
    uint64_t end = next < symbols->count ? MIN(symbols->items[next].start, region->end) : region->end;
    return (struct interval){symbols->items[next - 1].start, end};
}

bool program_can_run(const struct program *program, struct code_reader *reader, uint64_t from, uint64_t to)
{
    /* The kernel turns calls and jumps into no-ops as it boots, so there only leaving the function is impossible. */
    bool is_patched = binary_is_patched(&program->binary);
    if (is_patched && to >= program_symbol_extent(program, from).end)
        return false;
    while (from < to) {
        struct instruction instruction = code_at(reader, from);
        bool leaves = instruction_is_call(instruction.kind) || instruction.kind == INSTRUCTION_JUMP ||
                      instruction.kind == INSTRUCTION_RETURN;
        if (instruction.length == 0 || (leaves && !is_patched))
            return false;
        from += instruction.length;
    }
    return from == to && code_at(reader, to).length > 0;
}

void program_close(struct program *program)
{
    dwarf_close(program->dwarf);
    code_close(&program->code);
    binary_close(&program->binary);
}
