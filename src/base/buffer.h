/* Bytes or text under construction. A zeroed buffer is empty; vector_free() releases it. */
#pragma once

#include <stdarg.h>

#include "base/cursor.h"
#include "base/vector.h"

struct buffer {
    VECTOR_FIELDS(char);
};

static inline struct bytes buffer_contents(const struct buffer *buffer)
{
    return (struct bytes){(const uint8_t *)buffer->items, buffer->count};
}

static inline void buffer_bytes(struct buffer *buffer, const void *bytes, size_t size)
{
    vector_append(buffer, bytes, size);
}

static inline void buffer_byte(struct buffer *buffer, uint8_t byte)
{
    vector_push(buffer, (char)byte);
}

static inline void buffer_text(struct buffer *buffer, const char *text)
{
    buffer_bytes(buffer, text, strlen(text));
}

/* Fixed-width integers are little-endian. */
void buffer_u16(struct buffer *buffer, uint16_t value);
void buffer_u32(struct buffer *buffer, uint32_t value);
void buffer_u64(struct buffer *buffer, uint64_t value);
void buffer_uleb(struct buffer *buffer, uint64_t value);

/* For writers of large files, where printf would take most of the time. */
void buffer_decimal(struct buffer *buffer, uint64_t value);
void buffer_hex(struct buffer *buffer, uint64_t value);
void buffer_repeat(struct buffer *buffer, uint8_t byte, size_t count);

__attribute__((format(printf, 2, 3))) void buffer_printf(struct buffer *buffer, const char *format, ...);
__attribute__((format(printf, 2, 0))) void buffer_vprintf(struct buffer *buffer, const char *format, va_list arguments);

/* The contents, with a NUL after them that `count` leaves out. */
char *buffer_string(struct buffer *buffer);
