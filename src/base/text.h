/* Strings, and the quoting that keeps a name from a binary or a recording from being taken for anything but text. */
#pragma once

#include "base/buffer.h"

static inline bool text_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends_with(const char *text, const char *suffix);
/* What follows the last slash. */
const char *text_base_name(const char *path);

/* Appends `text` with control characters and invalid UTF-8 spelled as \xNN. */
void text_put_printable(struct buffer *out, const char *text);
/* Appends a name to a file in which a line break would start a record of its own. Ordinary names stay as they are. */
void text_put_on_one_line(struct buffer *out, const char *name);
/* Appends `text` as a JSON string, with its quotes. It is safe inside an HTML script element too. */
void text_put_json(struct buffer *out, const char *text);

/* The columns that printable text takes on a terminal, at most. */
size_t text_width(const char *text);
/* Appends printable text; if it is wider than `width`, with an ellipsis in place of its middle. */
void text_put_fitted(struct buffer *out, const char *text, size_t width);

/* A string returned by value, for use as a printf argument: text_grouped(n).text */
struct short_text {
    char text[72];
};

/* 1234567 as "1,234,567". */
struct short_text text_grouped(uint64_t number);
/* "1 sample", "2,000 samples". */
struct short_text text_counted(uint64_t number, const char *noun);
/* "81%", or "<1%" and ">99%" where rounding would mislead. */
struct short_text text_percent(uint64_t part, uint64_t whole);

struct shell_word {
    char text[2 * PATH_MAX];
};

/* `word` quoted, if it needs to be, for a command that the user may paste into a shell. */
struct shell_word text_shell_word(const char *word);
