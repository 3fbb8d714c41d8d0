#include "elf/dwarf/functions.h"

#include <dwarf.h>

#include "elf/dwarf/ranges.h"

enum { MAX_REFERENCE_HOPS = 16, MAX_ENTRY_DEPTH = 8 * MAX_INLINE_DEPTH };
#define NO_SCOPE UINT32_MAX

/* An entry whose children are being read. */
struct open_entry {
    uint32_t scope; /* NO_SCOPE inside a nested function, which is found by itself */
    uint32_t inline_depth;
};

/* What a function's entries say about it, wherever along the chain of origins and specifications they say it. */
struct identity {
    const char *linkage_name, *name;
    uint32_t line;
    bool has_line;
};

struct origin_slot {
    struct entry_place key;
    struct identity identity;
    bool is_known;
};

static struct identity own_identity(const struct entry *entry)
{
    const char *linkage_name = entry_string(entry, AT_LINKAGE_NAME);
    return (struct identity){linkage_name, linkage_name ? NULL : entry_string(entry, AT_NAME),
                             (uint32_t)entry_number(entry, AT_DECL_LINE), entry_has(entry, AT_DECL_LINE)};
}

static void inherit(struct identity *identity, struct identity from)
{
    identity->linkage_name = identity->linkage_name ?: from.linkage_name;
    identity->name = identity->name ?: from.name;
    identity->line = identity->has_line ? identity->line : from.line;
    identity->has_line |= from.has_line;
}

static struct entry_place origin_of(const struct entry *entry)
{
    return entry_reference(entry, entry_has(entry, AT_ABSTRACT_ORIGIN) ? AT_ABSTRACT_ORIGIN : AT_SPECIFICATION);
}

static struct identity follow_origins(const struct function_finder *finder, struct entry_place place)
{
    struct identity identity = {0};
    struct entry entry;
    for (int hop = 0; hop < MAX_REFERENCE_HOPS; hop++) {
        if (!entry_read_at(&entry, place, place.unit == finder->unit ? &finder->abbreviations : NULL))
            break;
        inherit(&identity, own_identity(&entry));
        if (identity.linkage_name && identity.has_line)
            break;
        place = origin_of(&entry);
    }
    return identity;
}

static struct source_scope describe(struct function_finder *finder, const struct entry *entry)
{
    struct identity identity = own_identity(entry);
    struct origin_slot *origin = table_slot(&finder->origins, struct origin_slot, origin_of(entry));
    if (!origin->is_known) {
        origin->identity = follow_origins(finder, origin->key);
        origin->is_known = true;
    }
    inherit(&identity, origin->identity);
    return (struct source_scope){
        .name = identity.linkage_name ?: identity.name ?: "<unnamed>",
        .declaration_line = identity.line,
        .call_line = (uint32_t)entry_number(entry, AT_CALL_LINE),
        .call_column = (uint32_t)entry_number(entry, AT_CALL_COLUMN),
        .call_discriminator = (uint32_t)entry_number(entry, AT_DISCRIMINATOR),
    };
}

static bool read_ranges(struct function_finder *finder, const struct entry *entry)
{
    finder->ranges.count = 0;
    return ranges_read(entry, &finder->ranges) &&
           !__builtin_sub_overflow(finder->ranges_left, finder->ranges.count, &finder->ranges_left);
}

static uint32_t add_scope(struct function_finder *finder, struct source_scope scope)
{
    uint32_t index = (uint32_t)finder->scopes.count;
    vector_push(&finder->scopes, scope);
    vector_each (range, &finder->ranges)
        vector_push(&finder->scope_ranges, (struct scope_range){range->start, range->end, index});
    return index;
}

static struct error *too_deep(const struct function_finder *finder, const struct unit *unit)
{
    struct error *error =
        error_new(unit->file->image->file.path, "%s has calls inlined more than %d deep, which is pgen's limit",
                  finder->scopes.items[0].name, MAX_INLINE_DEPTH);
    return error_hint(error, "mark one of the inlined functions noinline");
}

static struct error *read_inlined_calls(struct function_finder *finder, struct unit *unit,
                                        const struct abbreviations *table, struct cursor cursor)
{
    finder->open.count = 0;
    vector_push(&finder->open, (struct open_entry){0});
    while (finder->open.count > 0 && cursor_left(&cursor) > 0) {
        struct cursor start = cursor;
        uint64_t code = cursor_uleb(&cursor);
        if (code == 0) {
            finder->open.count--;
            continue;
        }
        const struct abbreviation *abbreviation = abbreviations_find(table, code);
        if (!abbreviation)
            return unit_damaged(unit);
        struct open_entry inner = *vector_last(&finder->open);
        if (abbreviation->tag == DW_TAG_inlined_subroutine && inner.scope != NO_SCOPE) {
            struct entry entry;
            if (!entry_read(&entry, unit, table, &start) || !read_ranges(finder, &entry))
                return unit_damaged(unit);
            cursor = start;
            struct source_scope scope = describe(finder, &entry);
            scope.parent = inner.scope;
            inner = (struct open_entry){add_scope(finder, scope), inner.inline_depth + 1};
        } else {
            entry_skip(unit, table, abbreviation, &cursor);
            inner.scope = abbreviation->tag == DW_TAG_subprogram ? NO_SCOPE : inner.scope;
        }
        if (abbreviation->has_children)
            vector_push(&finder->open, inner);
        if (inner.inline_depth > MAX_INLINE_DEPTH || finder->open.count > MAX_ENTRY_DEPTH)
            return too_deep(finder, unit);
    }
    return NULL;
}

/* Also drops the ranges that are not code: the gold linker leaves small addresses in discarded functions. */
static bool is_wanted(struct function_finder *finder, const struct entry *entry)
{
    bool holds_address = false;
    size_t kept = 0;
    vector_each (range, &finder->ranges) {
        const struct code_section *section = vector_covering(&finder->binary->code, range->start);
        if (!section)
            continue;
        range->end = MIN(range->end, section->end);
        holds_address |= intervals_overlap(finder->query.addresses, *range);
        finder->ranges.items[kept++] = *range;
    }
    finder->ranges.count = kept;
    if (holds_address || kept == 0 || !finder->query.names)
        return holds_address;
    const char *name = describe(finder, entry).name;
    return names_find(finder->query.names, name, strlen(name)) != NO_NAME;
}

static struct error *read_function(struct function_finder *finder, const struct entry *entry,
                                   const struct abbreviations *table, struct cursor children)
{
    struct unit *unit = entry->unit;
    struct source_scope body = describe(finder, entry);
    struct source_function *function = arena_new(finder->arena, struct source_function);
    *function = (struct source_function){
        .name = body.name,
        .producer = unit->producer ?: "",
        .ranges = {arena_copy(finder->arena, finder->ranges.items, finder->ranges.count * sizeof(struct interval)),
                   finder->ranges.count},
    };
    struct found_function found = {function, .first_range = finder->scope_ranges.count};
    finder->scopes.count = 0;
    add_scope(finder, body);
    TRY(read_inlined_calls(finder, unit, table, children));
    function->scopes.items = arena_copy(finder->arena, finder->scopes.items, finder->scopes.count * sizeof body);
    function->scopes.count = finder->scopes.count;
    found.range_count = finder->scope_ranges.count - found.first_range;
    sort_by_u64(finder->scope_ranges.items + found.first_range, found.range_count, sizeof(struct scope_range),
                offsetof(struct scope_range, start));
    vector_push(&finder->found, found);
    return NULL;
}

/* Functions can be nested in namespaces, types and other functions, and clang links no siblings: visit every entry. */
struct error *functions_find(struct function_finder *finder, struct unit *unit)
{
    enum { RANGES_PER_BYTE = 4 };
    finder->found.count = finder->scope_ranges.count = 0;
    /* Entries can share a list, so a small damaged file could describe billions of ranges. */
    finder->ranges_left = RANGES_PER_BYTE * (unit->ranges.size + cursor_left(&unit->entries));
    table_clear(&finder->origins);
    finder->unit = unit;
    const struct abbreviations *table = &finder->abbreviations;
    if (!unit_read_abbreviations(&finder->abbreviations, unit, 0))
        return unit_damaged(unit);
    struct cursor cursor = unit->entries;
    input_file_prefetch(cursor_rest(cursor));
    while (cursor_left(&cursor) > 0) {
        const uint8_t *start = cursor.at;
        uint64_t code = cursor_uleb(&cursor);
        if (code == 0)
            continue;
        const struct abbreviation *abbreviation = abbreviations_find(table, code);
        if (!abbreviation)
            return unit_damaged(unit);
        entry_skip(unit, table, abbreviation, &cursor);
        if (!abbreviation->is_function_with_code)
            continue;
        struct entry entry;
        struct cursor rest = {.at = start, .end = cursor.end};
        if (!entry_read(&entry, unit, table, &rest) || !read_ranges(finder, &entry))
            return unit_damaged(unit);
        if (is_wanted(finder, &entry))
            TRY(read_function(finder, &entry, table, abbreviation->has_children ? rest : cursor_take(&rest, 0)));
    }
    return cursor.failed ? unit_damaged(unit) : NULL;
}

void functions_free_finder(struct function_finder *finder)
{
    vector_free(&finder->found);
    vector_free(&finder->scope_ranges);
    abbreviations_free(&finder->abbreviations);
    table_free(&finder->origins);
    vector_free(&finder->ranges);
    vector_free(&finder->scopes);
    vector_free(&finder->open);
}
