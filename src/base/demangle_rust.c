/* The newer grammar is in the rustc book, under "v0 Symbol Format". A letter starts each path and type, and "B" repeats
 * the one at an earlier offset. */
#include "base/demangle_rust.h"

#include <ctype.h>

#include "base/text.h"

/* Repeats can nest, so a short symbol could take any time to spell. */
enum { MOST_STEPS = 4096, MOST_DEPTH = 128, LONGEST_SPELLING = 1 << 14 };
enum { HASH_LENGTH = sizeof "::h0123456789abcdef" - 1 };

/* rustc writes "<" as $LT$, " " as $u20$, "::" as "..", and "_" before a part that would start with "$". */
bool demangle_rust_legacy(struct buffer *out, const char *name)
{
    static const char codes[] = "LT<GT>RF&BP*LP(RP)SP@C$,";
    const char *hash = name + strlen(name) - MIN(strlen(name), HASH_LENGTH);
    if (!text_starts_with(hash, "::h") || strspn(hash + 3, "0123456789abcdef") != HASH_LENGTH - 3)
        return false;
    for (const char *at = name; at < hash; at++) {
        const char *close = *at == '$' ? strchr(at + 1, '$') : NULL;
        const char *code = close ? memmem(codes, strlen(codes) - 1, at + 1, 2) : NULL;
        unsigned long number = close && at[1] == 'u' ? strtoul(at + 2, NULL, 16) : 0;
        if (code || (number > 0 && number < 0x80)) {
            buffer_byte(out, code ? (uint8_t)code[2] : (uint8_t)number);
            at = close;
        } else if (text_starts_with(at, "..")) {
            buffer_text(out, "::");
            at++;
        } else if (!text_starts_with(at, "_$") || (at > name && at[-1] != ':')) {
            buffer_byte(out, (uint8_t)*at);
        }
    }
    return true;
}

struct reader {
    struct cursor whole, rest;
    struct buffer *out;
    unsigned steps, depth;
};

static bool eat(struct reader *reader, char letter)
{
    bool is_next = cursor_left(&reader->rest) > 0 && *reader->rest.at == (uint8_t)letter;
    cursor_skip(&reader->rest, is_next);
    return is_next;
}

/* Whether a list that ends in "E" goes on. */
static bool has_more(struct reader *reader)
{
    return !reader->rest.failed && !eat(reader, 'E');
}

/* In base 62, and one less than it means; "_" alone is 0. */
static uint64_t read_number(struct reader *reader)
{
    uint64_t number = 0, offset = 0;
    for (int digit; (digit = cursor_u8(&reader->rest)) != '_' && digit; offset = 1)
        number = number * 62 + (uint64_t)(digit - (isdigit(digit) ? '0' : islower(digit) ? 'a' - 10 : 'A' - 36));
    return number + offset;
}

static uint64_t read_optional(struct reader *reader, char letter)
{
    return eat(reader, letter) ? read_number(reader) + 1 : 0;
}

static struct bytes read_name(struct reader *reader)
{
    uint64_t length = 0;
    eat(reader, 'u'); /* Punycode stays as it is */
    if (!eat(reader, '0'))
        while (cursor_left(&reader->rest) > 0 && isdigit(*reader->rest.at))
            length = 10 * length + cursor_u8(&reader->rest) - '0';
    eat(reader, '_');
    return cursor_rest(cursor_take(&reader->rest, length));
}

static void put_name(struct reader *reader, const char *before, struct bytes name)
{
    buffer_text(reader->out, name.size > 0 ? before : "");
    buffer_bytes(reader->out, name.data, name.size);
}

static void put_item(struct reader *reader, const char *before, const char *after);

static void put_list(struct reader *reader, const char *open, const char *close)
{
    buffer_text(reader->out, open);
    for (const char *comma = ""; has_more(reader);) {
        if (read_optional(reader, 'L'))
            continue;
        put_item(reader, comma, "");
        comma = ", ";
    }
    buffer_text(reader->out, close);
}

static void put_nested(struct reader *reader)
{
    int space = cursor_u8(&reader->rest);
    put_item(reader, "", "");
    uint64_t number = read_optional(reader, 's');
    if (isupper(space))
        buffer_text(reader->out, space == 'C' ? "::{closure" : "::{shim");
    put_name(reader, isupper(space) ? ":" : "::", read_name(reader));
    if (isupper(space))
        buffer_printf(reader->out, "#%llu}", (unsigned long long)number);
}

/* <Type> or <Type as Trait>. The path of the module that holds the impl is not shown. */
static void put_impl(struct reader *reader, int kind)
{
    if (kind != 'Y') {
        size_t shown = reader->out->count;
        read_optional(reader, 's');
        put_item(reader, "", "");
        reader->out->count = shown;
    }
    put_item(reader, "<", kind == 'M' ? ">" : "");
    if (kind != 'M')
        put_item(reader, " as ", ">");
}

static void put_constant(struct reader *reader)
{
    if (read_optional(reader, 'B') || eat(reader, 'p')) {
        buffer_byte(reader->out, '_');
        return;
    }
    bool is_bool = cursor_u8(&reader->rest) == 'b', is_negative = eat(reader, 'n');
    uint64_t value = 0;
    for (int digit; (digit = cursor_u8(&reader->rest)) != '_' && digit;)
        value = value * 16 + (uint64_t)(digit - (isdigit(digit) ? '0' : 'a' - 10));
    buffer_text(reader->out, is_bool ? (value ? "true" : "false") : is_negative ? "-" : "");
    if (!is_bool)
        buffer_decimal(reader->out, value);
}

static void put_function_type(struct reader *reader)
{
    read_optional(reader, 'G');
    buffer_text(reader->out, eat(reader, 'U') ? "unsafe " : "");
    if (eat(reader, 'K') && !eat(reader, 'C'))
        read_name(reader);
    put_list(reader, "fn(", ")");
    if (!eat(reader, 'u'))
        put_item(reader, " -> ", "");
}

static void put_trait_object(struct reader *reader)
{
    read_optional(reader, 'G');
    for (const char *before = "dyn "; has_more(reader); before = " + ") {
        put_item(reader, before, "");
        while (eat(reader, 'p')) {
            bool has_arguments = *vector_last(reader->out) == '>';
            reader->out->count -= has_arguments;
            put_name(reader, has_arguments ? ", " : "<", read_name(reader));
            put_item(reader, " = ", ">");
        }
    }
    read_optional(reader, 'L');
}

static void put_repeat(struct reader *reader)
{
    uint64_t offset = read_number(reader);
    struct cursor rest = reader->rest;
    reader->rest = cursor_ahead(reader->whole, offset);
    put_item(reader, "", "");
    reader->rest = reader->rest.failed ? reader->rest : rest;
}

static void put_kind(struct reader *reader, int kind)
{
    static const char *const simple_types[26] = {"i8",    "bool", "char", "f64", "str",  "f32",  "",    "u8", "isize",
                                                 "usize", "",     "i32",  "u32", "i128", "u128", "_",   "",   "",
                                                 "i16",   "u16",  "()",   "...", "",     "i64",  "u64", "!"};
    switch (kind) {
    case 'A': put_item(reader, "[", "; "), put_constant(reader), buffer_byte(reader->out, ']'); break;
    case 'B': put_repeat(reader); break;
    case 'C': read_optional(reader, 's'), put_name(reader, "", read_name(reader)); break;
    case 'D': put_trait_object(reader); break;
    case 'F': put_function_type(reader); break;
    case 'I': put_item(reader, "", ""), put_list(reader, "<", ">"); break;
    case 'K': put_constant(reader); break;
    case 'N': put_nested(reader); break;
    case 'O':
    case 'P': put_item(reader, kind == 'P' ? "*const " : "*mut ", ""); break;
    case 'Q':
    case 'R': read_optional(reader, 'L'), put_item(reader, kind == 'R' ? "&" : "&mut ", ""); break;
    case 'S': put_item(reader, "[", "]"); break;
    case 'T': put_list(reader, "(", ")"); break;
    case 'M':
    case 'X':
    case 'Y': put_impl(reader, kind); break;
    default:
        if (kind >= 'a' && kind <= 'z')
            buffer_text(reader->out, simple_types[kind - 'a']);
        else
            cursor_fail(&reader->rest);
    }
}

/* A path, a type or a constant. */
static void put_item(struct reader *reader, const char *before, const char *after)
{
    if (++reader->steps > MOST_STEPS || reader->depth > MOST_DEPTH || reader->out->count > LONGEST_SPELLING)
        cursor_fail(&reader->rest);
    reader->depth++;
    buffer_text(reader->out, before);
    put_kind(reader, cursor_u8(&reader->rest));
    buffer_text(reader->out, after);
    reader->depth--;
}

bool demangle_rust_v0(struct buffer *out, const char *symbol)
{
    if (!text_starts_with(symbol, "_R"))
        return false;
    AUTO_VECTOR struct buffer name = {0};
    struct cursor path = cursor_over((struct bytes){(const uint8_t *)symbol + 2, strlen(symbol + 2)});
    struct reader reader = {path, path, .out = &name};
    bool is_path = strchr("INMXY", symbol[2]);
    put_item(&reader, "", "");
    if (is_path && !reader.rest.failed)
        buffer_bytes(out, name.items, name.count);
    return is_path && !reader.rest.failed;
}
