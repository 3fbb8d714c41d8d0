#include "base/text.h"

#include <inttypes.h>
#include <stdio.h>

bool text_ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text), suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(text + length - suffix_length, suffix) == 0;
}

const char *text_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* The length of the character at `text` if it is well-formed UTF-8 and no control character; otherwise 0. */
static size_t printable_length(const char *text)
{
    static const uint32_t smallest[] = {[2] = 0xa0, [3] = 0x800, [4] = 0x10000};
    const uint8_t *bytes = (const uint8_t *)text;
    if (bytes[0] < 0x80)
        return bytes[0] >= ' ' && bytes[0] != 0x7f;
    size_t length = (size_t)__builtin_clz(~((uint32_t)bytes[0] << 24));
    if (length < 2 || length > 4)
        return 0;
    uint32_t code = bytes[0] & 0x7fU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3f);
    }
    bool surrogate = code >= 0xd800 && code < 0xe000;
    return code >= smallest[length] && code <= 0x10ffff && !surrogate ? length : 0;
}

/* Copies `text`, writing the bytes in `reserved` and the unprintable ones as `escape` and two hex digits. */
static void put_escaped(struct buffer *out, const char *text, const char *reserved, const char *escape)
{
    while (*text) {
        const char *start = text;
        for (size_t length; (length = printable_length(text)) && !(*reserved && strchr(reserved, *text));)
            text += length;
        buffer_bytes(out, start, (size_t)(text - start));
        if (*text)
            buffer_printf(out, "%s%02x", escape, (uint8_t)*text++);
    }
}

void text_put_printable(struct buffer *out, const char *text)
{
    put_escaped(out, text, "", "\\x");
}

void text_put_on_one_line(struct buffer *out, const char *name)
{
    size_t length = strcspn(name, "\n\r\x1b");
    if (name[length])
        text_put_printable(out, name);
    else
        buffer_bytes(out, name, length);
}

void text_put_json(struct buffer *out, const char *text)
{
    buffer_byte(out, '"');
    put_escaped(out, text, "\"\\<", "\\u00");
    buffer_byte(out, '"');
}

/* By its first byte in UTF-8. From U+3000 on, most are wide. */
static size_t character_width(char first)
{
    return (uint8_t)first >= 0xe3 ? 2 : ((uint8_t)first & 0xc0) != 0x80;
}

size_t text_width(const char *text)
{
    size_t width = 0;
    for (; *text; text++)
        width += character_width(*text);
    return width;
}

void text_put_fitted(struct buffer *out, const char *text, size_t width)
{
    size_t rest = text_width(text), head = 0;
    if (rest > width) {
        for (; head + character_width(*text) <= width / 3; text++) {
            head += character_width(*text);
            buffer_byte(out, (uint8_t)*text);
        }
        buffer_text(out, "…");
        for (rest -= head; *text && (head + 1 + rest > width || character_width(*text) == 0); text++)
            rest -= character_width(*text);
    }
    buffer_text(out, text);
}

struct short_text text_grouped(uint64_t number)
{
    char digits[24];
    int length = snprintf(digits, sizeof digits, "%" PRIu64, number);
    struct short_text grouped = {0};
    for (int from = 0, to = 0; from < length; from++) {
        if (from > 0 && (length - from) % 3 == 0)
            grouped.text[to++] = ',';
        grouped.text[to++] = digits[from];
    }
    return grouped;
}

struct short_text text_counted(uint64_t number, const char *noun)
{
    const char *plural = text_ends_with(noun, "s") || text_ends_with(noun, "ch") ? "es" : "s";
    struct short_text counted;
    snprintf(counted.text, sizeof counted.text, "%.26s %.40s%s", text_grouped(number).text, noun,
             number == 1 ? "" : plural);
    return counted;
}

struct short_text text_percent(uint64_t part, uint64_t whole)
{
    double percent = whole ? 100 * (double)part / (double)whole : 0;
    if (part > 0 && percent < 1)
        return (struct short_text){"<1%"};
    if (part < whole && percent > 99)
        return (struct short_text){">99%"};
    struct short_text text;
    snprintf(text.text, sizeof text.text, "%.0f%%", percent);
    return text;
}

struct shell_word text_shell_word(const char *word)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,/:@%=";
    AUTO_VECTOR struct buffer printable = {0}, quoted = {0};
    text_put_printable(&printable, word);
    if (*word && !word[strspn(word, plain)]) {
        buffer_text(&quoted, word);
    } else if (printable.count == strlen(word) && !strchr(word, '\'')) {
        buffer_printf(&quoted, "'%s'", word);
    } else {
        buffer_text(&quoted, "$'");
        put_escaped(&quoted, word, "'\\", "\\x");
        buffer_byte(&quoted, '\'');
    }
    struct shell_word result = {"FILE"}; /* half a quoted word would be worse than none */
    if (quoted.count < sizeof result.text)
        memcpy(result.text, buffer_string(&quoted), quoted.count + 1);
    return result;
}
