#include "disasm/code.h"

#include <elf.h>

#include "base/sort.h"

enum { KIND_SHIFT = 4, LENGTH_MASK = 15 };

bool code_open(struct code *code, uint16_t machine, const struct workers *workers)
{
    *code = (struct code){.machine = machine};
    struct decoder *first = decoder_new(machine);
    if (!first)
        return false;
    /* capstone 4 sorts a global table when it first meets a register operand, which must not happen on two threads. */
    decoder_decode(first, (struct bytes){(const uint8_t *)"\x01\xc0\x00\x00", 4}, 0);
    for (unsigned worker = 0; worker < workers->count; worker++)
        vector_push(&code->decoders, worker == 0 ? first : NULL);
    return true;
}

void code_add_region(struct code *code, uint64_t start, struct bytes bytes)
{
    vector_push(&code->regions, (struct code_region){start, start + bytes.size, bytes.data, memory_map(bytes.size)});
}

void code_add_data(struct code *code, uint64_t start, struct bytes bytes)
{
    vector_push(&code->data, (struct code_region){start, start + bytes.size, bytes.data, NULL});
}

void code_close(struct code *code)
{
    vector_free(&code->data);
    vector_each (region, &code->regions)
        memory_unmap((void *)region->known, region->end - region->start);
    vector_each (decoder, &code->decoders)
        decoder_free(*decoder);
    vector_free(&code->regions);
    vector_free(&code->decoders);
}

bool code_contains(const struct code *code, uint64_t address)
{
    return vector_covering(&code->regions, address);
}

struct code_reader code_reader(const struct code *code, unsigned worker)
{
    return (struct code_reader){.code = code, .decoder = &code->decoders.items[worker]};
}

static const struct code_region *region_of(struct code_reader *reader, uint64_t address)
{
    if (!reader->region || address < reader->region->start || address >= reader->region->end)
        reader->region = vector_covering(&reader->code->regions, address);
    return reader->region;
}

static struct decoder *decoder_of(struct code_reader *reader)
{
    if (!*reader->decoder)
        *reader->decoder = decoder_new(reader->code->machine);
    return *reader->decoder;
}

struct instruction code_decode(struct code_reader *reader, uint64_t address)
{
    const struct code_region *region = region_of(reader, address);
    if (!region)
        return (struct instruction){0};
    size_t offset = address - region->start;
    struct instruction instruction =
        decoder_decode(decoder_of(reader), (struct bytes){region->bytes + offset, region->end - address}, address);
    /* Threads that race here store the same value. */
    atomic_store_explicit(&region->known[offset], (uint8_t)(instruction.kind << KIND_SHIFT | instruction.length),
                          memory_order_relaxed);
    return instruction;
}

struct instruction code_at(struct code_reader *reader, uint64_t address)
{
    const struct code_region *region = region_of(reader, address);
    uint8_t known = region ? atomic_load_explicit(&region->known[address - region->start], memory_order_relaxed) : 0;
    if (!known)
        return code_decode(reader, address);
    return (struct instruction){.length = known & LENGTH_MASK, .kind = (enum instruction_kind)(known >> KIND_SHIFT)};
}

void code_spell(struct buffer *out, struct code_reader *reader, uint64_t address)
{
    size_t length = code_at(reader, address).length;
    if (length > 0)
        decoder_spell(out, decoder_of(reader),
                      (struct bytes){reader->region->bytes + (address - reader->region->start), length}, address);
}

bool code_is_locked(struct code_reader *reader, uint64_t address)
{
    const struct code_region *region = region_of(reader, address);
    return region && (reader->code->machine == EM_X86_64 || reader->code->machine == EM_386) &&
           region->bytes[address - region->start] == 0xf0;
}

/* x86 cannot be read backwards, but reading forwards from anywhere falls into step within a few instructions. */
struct instruction code_before(struct code_reader *reader, uint64_t address)
{
    enum { RUN_UP = 64 };
    const struct code_region *region = region_of(reader, address - 1);
    struct instruction last = {0};
    uint64_t at = region ? address - MIN(address - region->start, RUN_UP) : address;
    while (at < address) {
        last = code_at(reader, at);
        at += last.length ?: 1;
    }
    return at == address ? last : (struct instruction){0};
}

struct jump_source code_trace_jump(struct code_reader *reader, const struct step *steps, size_t count)
{
    const struct code_region *region = region_of(reader, steps->address);
    if (steps[count - 1].address >= region->end)
        return (struct jump_source){0};
    return decoder_trace_jump(decoder_of(reader), steps, count, region->bytes + (steps->address - region->start));
}

struct cursor code_data_at(const struct code *code, uint64_t address)
{
    vector_each (region, &code->data)
        if (address >= region->start && address < region->end)
            return cursor_ahead(cursor_over((struct bytes){region->bytes, region->end - region->start}),
                                address - region->start);
    return cursor_ahead(cursor_over((struct bytes){0}), 1);
}
