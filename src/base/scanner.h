/* Reading text formats through a cursor, however they were saved: any line ends, blank lines and spacing. */
#pragma once

#include "base/cursor.h"

/* The text of a file, after any byte order mark. */
struct cursor scanner_open(struct bytes bytes);
/* Splits off the next line, without its end. The line after a CR LF is empty. */
struct cursor scanner_line(struct cursor *text);
/* The next line that is not blank, without spaces at either end. It is empty at the end of the text. */
struct cursor scanner_next_line(struct cursor *text);
/* For messages: the number of the line that `at` is in. */
size_t scanner_line_number(struct bytes bytes, const uint8_t *at);
/* Moves past the first `word`, or fails. */
bool scanner_find(struct cursor *line, const char *word);

static inline bool scanner_is_space(uint8_t byte)
{
    return byte == ' ' || byte == '\t';
}

static inline void scanner_skip_spaces(struct cursor *line)
{
    while (line->at < line->end && scanner_is_space(*line->at))
        line->at++;
}

/* Splits off what lies between the next spaces. */
static inline struct cursor scanner_word(struct cursor *line)
{
    scanner_skip_spaces(line);
    struct cursor word = *line;
    while (line->at < line->end && !scanner_is_space(*line->at))
        line->at++;
    word.end = line->at;
    return word;
}

/* Moves past spaces, and then past `word` if it is next. */
static inline bool scanner_accept(struct cursor *line, const char *word)
{
    scanner_skip_spaces(line);
    size_t length = strlen(word);
    return cursor_left(line) >= length && memcmp(line->at, word, length) == 0 && cursor_skip(line, length);
}

static inline void scanner_expect(struct cursor *line, const char *word)
{
    if (!scanner_accept(line, word))
        cursor_fail(line);
}

extern const uint8_t scanner_digit_values[256]; /* plus one; 0 for what is no digit */

/* A number in base 10 or 16, after spaces and perhaps "0x". Fails the cursor if there is none, or it is too large. */
static inline __attribute__((always_inline)) uint64_t scanner_number(struct cursor *line, unsigned base)
{
    scanner_skip_spaces(line);
    if (base == 16 && cursor_left(line) > 2 && line->at[0] == '0' && (line->at[1] | 0x20) == 'x')
        line->at += 2;
    const uint8_t *start = line->at, *at = start;
    uint64_t value = 0;
    bool is_too_large = false;
    for (unsigned digit; at < line->end && (digit = scanner_digit_values[*at] - 1U) < base; at++) {
        is_too_large |= value > (UINT64_MAX - (base == 16 ? 0 : digit)) / base;
        value = value * base + digit;
    }
    line->at = at;
    if (at == start || is_too_large)
        cursor_fail(line);
    return value;
}

/* Whether all of the line was read, and without failure. */
static inline bool scanner_is_done(struct cursor *line)
{
    scanner_skip_spaces(line);
    return !line->failed && cursor_left(line) == 0;
}
