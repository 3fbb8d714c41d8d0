#include "elf/dwarf/ranges.h"

#include <dwarf.h>

/* Linkers leave the entries of discarded code at address 0 or -1, and offsets from there can land on real code. */
static bool is_discarded(uint64_t address)
{
    return address == 0 || address >= UINT64_MAX - 1;
}

static void add(struct intervals *ranges, uint64_t start, uint64_t end)
{
    if (start < end && !is_discarded(start))
        intervals_add(ranges, start, end);
}

/* .debug_ranges, up to DWARF 4: pairs of offsets from a base, which a pair starting with -1 replaces. */
static bool read_pairs(const struct unit *unit, struct cursor list, struct intervals *ranges)
{
    size_t size = unit->encoding.address_size;
    uint64_t base = unit->base_address, new_base_mark = UINT64_MAX >> (64 - 8 * size);
    for (bool is_live = true;;) {
        uint64_t start = cursor_uint(&list, size), end = cursor_uint(&list, size);
        if (start == 0 && end == 0)
            return !list.failed;
        if (start == new_base_mark) {
            base = end;
            is_live = !is_discarded(base);
        } else if (is_live) {
            add(ranges, base + start, base + end);
        }
    }
}

static uint64_t read_address(const struct unit *unit, struct cursor *list, bool is_index)
{
    return is_index ? unit_address(unit, cursor_uleb(list)) : cursor_uint(list, unit->encoding.address_size);
}

/* .debug_rnglists, in DWARF 5. */
static bool read_list(const struct unit *unit, struct cursor list, struct intervals *ranges)
{
    uint64_t base = unit->base_address, start, end;
    for (bool is_live = true;;) {
        uint8_t kind = cursor_u8(&list);
        switch (kind) {
        case DW_RLE_end_of_list: return !list.failed;
        case DW_RLE_base_addressx:
        case DW_RLE_base_address:
            base = read_address(unit, &list, kind == DW_RLE_base_addressx);
            is_live = !is_discarded(base);
            break;
        case DW_RLE_offset_pair:
            start = base + cursor_uleb(&list);
            end = base + cursor_uleb(&list);
            if (is_live)
                add(ranges, start, end);
            break;
        case DW_RLE_startx_endx:
        case DW_RLE_start_end:
            start = read_address(unit, &list, kind == DW_RLE_startx_endx);
            add(ranges, start, read_address(unit, &list, kind == DW_RLE_startx_endx));
            break;
        case DW_RLE_startx_length:
        case DW_RLE_start_length:
            start = read_address(unit, &list, kind == DW_RLE_startx_length);
            add(ranges, start, start + cursor_uleb(&list));
            break;
        default: return false;
        }
    }
}

bool ranges_read(const struct entry *entry, struct intervals *ranges)
{
    if (entry_has(entry, AT_LOW_PC) && entry_has(entry, AT_HIGH_PC)) {
        uint64_t start = entry_address(entry, AT_LOW_PC);
        add(ranges, start,
            entry_is_address(entry, AT_HIGH_PC) ? entry_address(entry, AT_HIGH_PC)
                                                : start + entry_number(entry, AT_HIGH_PC));
        return true;
    }
    if (!entry_has(entry, AT_RANGES))
        return true;
    const struct unit *unit = entry->unit;
    struct value value = entry->values[AT_RANGES];
    struct cursor list = cursor_ahead(cursor_over(unit->ranges), value.number);
    if (value.form == DW_FORM_rnglistx) {
        struct cursor offsets = cursor_over(unit->range_offsets);
        list = offsets;
        cursor_take_array(&offsets, value.number, unit->encoding.offset_size);
        cursor_skip(&list, cursor_uint(&offsets, unit->encoding.offset_size));
        list.failed |= offsets.failed;
    }
    return unit->encoding.version >= 5 ? read_list(unit, list, ranges) : read_pairs(unit, list, ranges);
}
