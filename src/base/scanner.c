#include "base/scanner.h"

#include <sys/param.h>

const uint8_t scanner_digit_values[256] = {
    ['0'] = 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, ['A'] = 11, 12, 13, 14, 15, 16, ['a'] = 11, 12, 13, 14, 15, 16,
};

struct cursor scanner_open(struct bytes bytes)
{
    struct cursor text = cursor_over(bytes);
    cursor_skip(&text, bytes.size >= 3 && memcmp(bytes.data, "\xef\xbb\xbf", 3) == 0 ? 3 : 0);
    return text;
}

struct cursor scanner_line(struct cursor *text)
{
    enum { STRIDE = 2048 }; /* so that a file with only one kind of line end is not searched to its end for the other */
    const uint8_t *end = NULL;
    for (const uint8_t *at = text->at; !end && at < text->end;) {
        size_t size = MIN((size_t)(text->end - at), STRIDE);
        end = memchr(at, '\n', size);
        end = memchr(at, '\r', end ? (size_t)(end - at) : size) ?: end;
        at += size;
    }
    struct cursor line = cursor_take(text, end ? (size_t)(end - text->at) : cursor_left(text));
    cursor_skip(text, end != NULL);
    return line;
}

struct cursor scanner_next_line(struct cursor *text)
{
    struct cursor line;
    do {
        line = scanner_line(text);
        scanner_skip_spaces(&line);
        while (line.end > line.at && scanner_is_space(line.end[-1]))
            line.end--;
    } while (cursor_left(&line) == 0 && cursor_left(text) > 0);
    return line;
}

size_t scanner_line_number(struct bytes bytes, const uint8_t *at)
{
    size_t number = 1;
    for (const uint8_t *byte = bytes.data; byte < at; byte++)
        number += *byte == '\r' || (*byte == '\n' && (byte == bytes.data || byte[-1] != '\r'));
    return number;
}

bool scanner_find(struct cursor *line, const char *word)
{
    const uint8_t *found = memmem(line->at, cursor_left(line), word, strlen(word));
    return cursor_skip(line, found ? (size_t)(found - line->at) + strlen(word) : UINT64_MAX);
}
