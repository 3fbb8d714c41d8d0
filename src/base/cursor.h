/* The one reader of binary formats: bounds-checked, unaligned, with a sticky failure.
 *
 * A read past the end returns zero, empties the cursor and sets `failed`. A parser therefore reads like its format's
 * table and checks once per record.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct bytes {
    const uint8_t *data;
    size_t size;
};

struct cursor {
    const uint8_t *at, *end;
    bool big_endian;
    bool failed;
};

static inline struct cursor cursor_over(struct bytes bytes)
{
    const uint8_t *data = bytes.data ? bytes.data : (const uint8_t *)"";
    return (struct cursor){.at = data, .end = data + bytes.size};
}

static inline size_t cursor_left(const struct cursor *cursor)
{
    return (size_t)(cursor->end - cursor->at);
}

static inline void cursor_fail(struct cursor *cursor)
{
    cursor->at = cursor->end;
    cursor->failed = true;
}

static inline bool cursor_skip(struct cursor *cursor, uint64_t size)
{
    if (__builtin_expect(size > cursor_left(cursor), 0)) {
        cursor_fail(cursor);
        return false;
    }
    cursor->at += size;
    return true;
}

/* Splits off the next `size` bytes as a cursor of their own. */
static inline struct cursor cursor_take(struct cursor *cursor, uint64_t size)
{
    struct cursor part = *cursor;
    if (cursor_skip(cursor, size))
        part.end = cursor->at;
    else
        cursor_fail(&part);
    return part;
}

static inline struct cursor cursor_take_array(struct cursor *cursor, uint64_t count, size_t item_size)
{
    uint64_t size;
    return cursor_take(cursor, __builtin_mul_overflow(count, item_size, &size) ? UINT64_MAX : size);
}

/* The cursor as it would be `offset` bytes further on. */
static inline struct cursor cursor_ahead(struct cursor cursor, uint64_t offset)
{
    cursor_skip(&cursor, offset);
    return cursor;
}

static inline struct cursor cursor_slice(struct cursor cursor, uint64_t offset, uint64_t size)
{
    cursor_skip(&cursor, offset);
    return cursor_take(&cursor, size);
}

static inline struct bytes cursor_rest(struct cursor cursor)
{
    return (struct bytes){cursor.at, cursor_left(&cursor)};
}

/* An unsigned integer of 1 to 8 bytes. */
static inline uint64_t cursor_uint(struct cursor *cursor, size_t size)
{
    uint64_t value = 0;
    const uint8_t *at = cursor->at;
    if (cursor_skip(cursor, size))
        memcpy(&value, at, size);
    return __builtin_expect(cursor->big_endian, 0) ? __builtin_bswap64(value) >> (64 - 8 * size) % 64 : value;
}

static inline uint8_t cursor_u8(struct cursor *cursor)
{
    return cursor_skip(cursor, 1) ? cursor->at[-1] : 0;
}

static inline uint16_t cursor_u16(struct cursor *cursor)
{
    return (uint16_t)cursor_uint(cursor, 2);
}

static inline uint32_t cursor_u32(struct cursor *cursor)
{
    return (uint32_t)cursor_uint(cursor, 4);
}

static inline uint64_t cursor_u64(struct cursor *cursor)
{
    return cursor_uint(cursor, 8);
}

static inline uint64_t cursor_u64_at(struct cursor cursor, uint64_t offset)
{
    cursor_skip(&cursor, offset);
    return cursor_u64(&cursor);
}

static inline uint32_t cursor_u32_at(struct cursor cursor, uint64_t offset)
{
    cursor_skip(&cursor, offset);
    return cursor_u32(&cursor);
}

static inline __attribute__((always_inline)) uint64_t cursor_leb(struct cursor *cursor, bool is_signed)
{
    uint64_t value = 0;
    unsigned shift = 0;
    uint8_t byte;
    do {
        byte = cursor_u8(cursor);
        if (shift < 64) {
            value |= (uint64_t)(byte & 0x7f) << shift;
            shift += 7;
        }
    } while (byte & 0x80);
    return is_signed && shift < 64 && (byte & 0x40) ? value | UINT64_MAX << shift : value;
}

static inline uint64_t cursor_uleb(struct cursor *cursor)
{
    if (__builtin_expect(cursor->at < cursor->end && *cursor->at < 0x80, 1))
        return *cursor->at++;
    return cursor_leb(cursor, false);
}

static inline int64_t cursor_sleb(struct cursor *cursor)
{
    return (int64_t)cursor_leb(cursor, true);
}

/* A NUL-terminated string, in place. */
static inline const char *cursor_string(struct cursor *cursor)
{
    const uint8_t *start = cursor->at, *nul = memchr(start, 0, cursor_left(cursor));
    if (!nul) {
        cursor_fail(cursor);
        return "";
    }
    cursor->at = nul + 1;
    return (const char *)start;
}
