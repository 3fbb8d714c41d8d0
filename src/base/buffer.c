#include "base/buffer.h"

#include <stdio.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "pgen runs on little-endian machines");

void buffer_u16(struct buffer *buffer, uint16_t value)
{
    buffer_bytes(buffer, &value, sizeof value);
}

void buffer_u32(struct buffer *buffer, uint32_t value)
{
    buffer_bytes(buffer, &value, sizeof value);
}

void buffer_u64(struct buffer *buffer, uint64_t value)
{
    buffer_bytes(buffer, &value, sizeof value);
}

void buffer_uleb(struct buffer *buffer, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        buffer_byte(buffer, (uint8_t)(value | 0x80));
    buffer_byte(buffer, (uint8_t)value);
}

static inline void put_digits(struct buffer *buffer, uint64_t value, unsigned base)
{
    size_t length = 1;
    for (uint64_t rest = value / base; rest; rest /= base)
        length++;
    vector_reserve(buffer, length);
    buffer->count += length;
    for (char *digit = buffer->items + buffer->count; length--; value /= base)
        *--digit = "0123456789abcdef"[value % base];
}

void buffer_decimal(struct buffer *buffer, uint64_t value)
{
    put_digits(buffer, value, 10);
}

void buffer_hex(struct buffer *buffer, uint64_t value)
{
    put_digits(buffer, value, 16);
}

void buffer_repeat(struct buffer *buffer, uint8_t byte, size_t count)
{
    vector_reserve(buffer, count);
    memset(buffer->items + buffer->count, byte, count);
    buffer->count += count;
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(buffer, format, arguments);
    va_end(arguments);
}

void buffer_vprintf(struct buffer *buffer, const char *format, va_list arguments)
{
    char *text;
    int length = vasprintf(&text, format, arguments);
    if (length < 0)
        memory_exhausted();
    buffer_bytes(buffer, text, (size_t)length);
    free(text);
}

char *buffer_string(struct buffer *buffer)
{
    vector_reserve(buffer, 1);
    buffer->items[buffer->count] = '\0';
    return buffer->items;
}
