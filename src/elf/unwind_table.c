/* See "Exception Frames" in the Linux Standard Base Core Specification.
 *
 *     .eh_frame_hdr       a sorted index of the entries
 *     .eh_frame           an entry (FDE) for each function, and common parts (CIEs) that say how those are encoded
 *     .gcc_except_table   for each function with handlers, its calls and their landing pads
 */
#include "elf/unwind_table.h"

#include <dwarf.h>

/* A cursor that knows its address. */
struct reader {
    struct cursor cursor;
    uint64_t end_address;
    bool is_64_bit;
};

static struct reader reader_at(const struct section *section, const struct binary *binary, uint64_t address)
{
    static const struct section none;
    section = section ?: &none;
    return (struct reader){cursor_ahead(cursor_over(section->bytes), address - section->start),
                           section->start + section->bytes.size, binary->image.is_64_bit};
}

static uint64_t reader_address(const struct reader *reader)
{
    return reader->end_address - cursor_left(&reader->cursor);
}

static uint64_t read_encoded(struct reader *reader, uint8_t encoding)
{
    uint64_t origin = (encoding & 0x70) == DW_EH_PE_pcrel ? reader_address(reader) : 0, value = 0;
    struct cursor *cursor = &reader->cursor;
    switch (encoding & 0x0f) {
    case DW_EH_PE_absptr: value = cursor_uint(cursor, reader->is_64_bit ? 8 : 4); break;
    case DW_EH_PE_uleb128: value = cursor_uleb(cursor); break;
    case DW_EH_PE_sleb128: value = (uint64_t)cursor_sleb(cursor); break;
    case DW_EH_PE_udata2: value = cursor_u16(cursor); break;
    case DW_EH_PE_sdata2: value = (uint64_t)(int16_t)cursor_u16(cursor); break;
    case DW_EH_PE_udata4: value = cursor_u32(cursor); break;
    case DW_EH_PE_sdata4: value = (uint64_t)(int32_t)cursor_u32(cursor); break;
    case DW_EH_PE_udata8:
    case DW_EH_PE_sdata8: value = cursor_u64(cursor); break;
    default: break; /* omitted */
    }
    return value ? origin + value : 0;
}

struct encodings {
    uint8_t address, handler_data;
};

static struct encodings read_common_part(struct reader reader)
{
    struct encodings encodings = {DW_EH_PE_absptr, DW_EH_PE_omit};
    cursor_skip(&reader.cursor, 9); /* length, id and version */
    const char *letters = cursor_string(&reader.cursor);
    for (int i = 0; i < 4; i++) /* two factors, the return register, and the size of what the letters describe */
        cursor_uleb(&reader.cursor);
    for (; *letters; letters++) {
        if (*letters == 'R')
            encodings.address = cursor_u8(&reader.cursor);
        else if (*letters == 'L')
            encodings.handler_data = cursor_u8(&reader.cursor);
        else if (*letters == 'P')
            read_encoded(&reader, cursor_u8(&reader.cursor));
    }
    return encodings;
}

static struct unwind_entry read_entry(const struct binary *binary, uint64_t address)
{
    struct reader reader = reader_at(binary->unwind_entries, binary, address + 4);
    uint64_t common_part = address + 4 - cursor_u32(&reader.cursor);
    struct encodings encodings = read_common_part(reader_at(binary->unwind_entries, binary, common_part));
    struct unwind_entry entry = {.start = read_encoded(&reader, encodings.address)};
    entry.end = entry.start + read_encoded(&reader, encodings.address & 0x0f);
    cursor_uleb(&reader.cursor);
    entry.handler_data = read_encoded(&reader, encodings.handler_data);
    return reader.cursor.failed || entry.end < entry.start ? (struct unwind_entry){0} : entry;
}

/* Every linker writes the same index: a header of 12 bytes, then sorted pairs of 32-bit offsets from its start. */
struct unwind_entry unwind_table_find(const struct binary *binary, uint64_t address)
{
    enum { USUAL_ENCODINGS = 0x3b031b01, HEADER_SIZE = 12, PAIR_SIZE = 8 };
    struct cursor index = cursor_over(binary->unwind_index ? binary->unwind_index->bytes : (struct bytes){0});
    struct cursor pairs = cursor_ahead(index, HEADER_SIZE);
    if (cursor_u32_at(index, 0) != USUAL_ENCODINGS)
        return (struct unwind_entry){0};
    uint64_t origin = binary->unwind_index->start;
    size_t low = 0, high = MIN(cursor_u32_at(index, 8), cursor_left(&pairs) / PAIR_SIZE);
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (origin + (uint64_t)(int32_t)cursor_u32_at(pairs, middle * PAIR_SIZE) > address)
            high = middle;
        else
            low = middle + 1;
    }
    if (low == 0)
        return (struct unwind_entry){0};
    struct unwind_entry entry =
        read_entry(binary, origin + (uint64_t)(int32_t)cursor_u32_at(pairs, low * PAIR_SIZE - 4));
    return entry.start <= address ? entry : (struct unwind_entry){0};
}

void unwind_table_list_landing_pads(struct u64_vector *pads, const struct binary *binary, struct unwind_entry entry)
{
    if (!entry.handler_data)
        return;
    struct reader reader = reader_at(image_section_at(&binary->image, entry.handler_data), binary, entry.handler_data);
    uint8_t encoding = cursor_u8(&reader.cursor);
    uint64_t origin = encoding == DW_EH_PE_omit ? entry.start : read_encoded(&reader, encoding);
    if (cursor_u8(&reader.cursor) != DW_EH_PE_omit)
        cursor_uleb(&reader.cursor); /* where the types are */
    encoding = cursor_u8(&reader.cursor);
    uint64_t size = cursor_uleb(&reader.cursor), end = reader_address(&reader) + size;
    /* A call takes at least a byte of the function. */
    for (uint64_t left = entry.end - entry.start; left > 0 && reader_address(&reader) < end && !reader.cursor.failed;
         left--) {
        read_encoded(&reader, encoding); /* the calls' start */
        read_encoded(&reader, encoding); /* and size */
        uint64_t pad = read_encoded(&reader, encoding);
        cursor_uleb(&reader.cursor); /* the action */
        if (pad)
            vector_push(pads, origin + pad);
    }
}
