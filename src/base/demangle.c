#include "base/demangle.h"

#include <setjmp.h>

#include "base/demangle_rust.h"
#include "base/text.h"

/* GCC's demangler, in libsupc++. Unlike __cxa_demangle(), it can be stopped: a short symbol can spell gigabytes. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
int __gcclibcxx_demangle_callback(const char *symbol, void (*take)(const char *, size_t, void *), void *context);

enum { LONGEST_NAME = 4096 };

struct spelling {
    struct buffer *out;
    size_t limit;
    jmp_buf too_long;
};

static void take(const char *text, size_t length, void *context)
{
    struct spelling *spelling = context;
    buffer_bytes(spelling->out, text, length);
    if (spelling->out->count > spelling->limit)
        longjmp(spelling->too_long, 1);
}

static bool spell(struct buffer *out, const char *symbol)
{
    struct spelling spelling = {.out = out, .limit = out->count + LONGEST_NAME};
    if (setjmp(spelling.too_long) == 0)
        return text_starts_with(symbol, "_Z") && __gcclibcxx_demangle_callback(symbol, take, &spelling) == 0;
    buffer_text(out, "…");
    return true;
}

/* Rust's symbols have dots inside, so there the suffixes start after the hash. */
static size_t length_without_suffixes(const char *symbol)
{
    const char *hash = symbol;
    for (const char *at = symbol; (at = strstr(at, "17h")); at++)
        hash = strspn(at + 3, "0123456789abcdef") == 16 && at[19] == 'E' ? at : hash;
    hash += *hash == '.';
    return (size_t)(hash - symbol) + strcspn(hash, ".@");
}

void demangle(struct buffer *out, const char *symbol)
{
    size_t length = length_without_suffixes(symbol);
    AUTO_FREE char *stem = memory_printf("%.*s", (int)length, symbol);
    AUTO_VECTOR struct buffer name = {0};
    bool is_spelled = spell(&name, stem);
    if (!(is_spelled ? demangle_rust_legacy(out, buffer_string(&name)) : demangle_rust_v0(out, stem)))
        buffer_text(out, is_spelled ? name.items : stem);
    for (const char *suffix = symbol + length, *end; *suffix; suffix = end) {
        end = strchrnul(suffix + 1, '.');
        if (text_starts_with(suffix, ".__uniq.") || text_starts_with(suffix, ".llvm."))
            end = strchrnul(end + 1, '.');
        else
            buffer_bytes(out, suffix, (size_t)(end - suffix));
    }
}

/* The length of what looks like a bracket at `at`, and is none; or 0. */
static size_t false_bracket(const char *at)
{
    static const char *const texts[] = {"operator<=>", "operator<<", "operator>>", "operator<",
                                        "operator>",   "operator()", "->",         "(anonymous namespace)"};
    for (size_t i = 0; strchr("o-(", *at) && i < COUNT_OF(texts); i++)
        if (text_starts_with(at, texts[i]))
            return strlen(texts[i]);
    return 0;
}

static void put_to_depth(struct buffer *out, const char *name, size_t deepest)
{
    size_t depth = 0;
    for (const char *at = name; *at;) {
        size_t skipped = false_bracket(at);
        depth -= !skipped && depth > 0 && (*at == '>' || *at == ')');
        if (depth <= deepest)
            buffer_bytes(out, at, skipped ?: 1);
        /* Rust's <T as Trait>::f has its type in the brackets. */
        if (!skipped && at > name && (*at == '<' || *at == '(') && depth++ == deepest && at[1] != ')')
            buffer_text(out, "…");
        at += skipped ?: 1;
    }
}

void demangle_abridge(struct buffer *out, const char *name, size_t width)
{
    AUTO_VECTOR struct buffer whole = {0}, brief = {0};
    text_put_printable(&whole, name);
    buffer_text(&brief, buffer_string(&whole));
    for (size_t depth = 3; depth-- > 0 && text_width(buffer_string(&brief)) > width;) {
        brief.count = 0;
        put_to_depth(&brief, whole.items, depth);
    }
    text_put_fitted(out, buffer_string(&brief), width);
}
