#include "profile/build/catalog.h"

#include "elf/debug_file.h"
#include "profile/build/symbol_name.h"

/* Loops over the symbols at the nearest address at or below `address`. */
#define each_alias(symbol, symbols, address) \
    for (const struct symbol *symbol = symbols_nearest(symbols, address), *first_ = symbol; \
         symbol && symbol < (symbols)->items + (symbols)->count && symbol->start == first_->start; symbol++)

/* Symbols lead to the namesakes of sampled functions without a search through every unit's debug info. */
static void want_namesakes(struct intervals *wanted, const struct symbols *symbols)
{
    CLEANUP(names_free) struct names stems = {0};
    uint64_t covered_until = 0;
    vector_each (interval, wanted) {
        if (interval->start < covered_until)
            continue;
        each_alias (symbol, symbols, interval->start) {
            names_add(&stems, symbol->name, symbol_name_stem_length(symbol->name));
            covered_until = symbol->end;
        }
    }
    vector_each (symbol, symbols)
        if (names_find(&stems, symbol->name, symbol_name_stem_length(symbol->name)) != NO_NAME)
            intervals_add(wanted, symbol->start, symbol->start + 1);
    intervals_normalize(wanted);
}

static bool is_called(const char *name, const char *text, size_t length)
{
    return strncmp(name, text, length) == 0 && name[length] == '\0';
}

/* GCC gives no linkage name to C++ functions that are local to a file, so their symbols do not tell their names. */
static void list_unmatched_names(struct names *unmatched, const struct source_map *source,
                                 const struct symbols *symbols)
{
    vector_each (piece, &source->pieces) {
        const char *name = piece->function->name;
        size_t length = symbol_name_stem_length(name);
        bool is_matched = false;
        each_alias (symbol, symbols, piece->start)
            is_matched |= symbol_name_stem_length(symbol->name) == length && memcmp(symbol->name, name, length) == 0;
        if (!is_matched && !symbol_name_is_mangled(name))
            names_add(unmatched, name, strlen(name));
    }
}

static struct error *read_debug_info(struct source_map *source, struct program *program, const struct intervals *wanted,
                                     bool names_by_symbol)
{
    TRY(program_read_source(source, program, (struct source_query){.addresses = wanted}));
    if (names_by_symbol)
        return NULL;
    CLEANUP(names_free) struct names unmatched = {0};
    list_unmatched_names(&unmatched, source, &program->binary.symbols);
    if (unmatched.strings.count == 0)
        return NULL;
    source_map_free(source);
    return program_read_source(source, program, (struct source_query){wanted, .names = &unmatched});
}

/* Each is a function with no lines. */
static void add_bare_symbols(struct source_map *source, const struct symbols *symbols, const struct intervals *wanted)
{
    struct arena *arena = &source->arena;
    const typeof(source->pieces) described = source->pieces;
    source->pieces = (typeof(source->pieces)){0};
    uint64_t covered_until = 0;
    vector_each (symbol, symbols) {
        struct interval extent = {symbol->start, symbol->end};
        if (!symbol->is_function || extent.start >= extent.end || extent.start < covered_until ||
            !intervals_overlap(wanted, extent))
            continue;
        const struct source_piece *nearest = vector_floor(&described, start, extent.end - 1);
        if (nearest && nearest->end > extent.start)
            continue;
        struct source_function *function = arena_new(arena, struct source_function);
        *function = (struct source_function){
            .name = arena_string(arena, symbol->name, symbol_name_stem_length(symbol->name)), .producer = ""};
        arena_list_insert(arena, &function->ranges, 0, extent);
        vector_push(&source->pieces, (struct source_piece){extent.start, extent.end, function});
        covered_until = extent.end;
    }
    vector_append(&source->pieces, described.items, described.count);
    vector_sort_by(&source->pieces, start);
    free(described.items);
}

static struct error *read_source(struct source_map *source, struct program *program, const struct intervals *touched,
                                 struct catalog_request request)
{
    const struct binary *binary = &program->binary;
    AUTO_VECTOR struct intervals wanted = {0};
    vector_append(&wanted, touched->items, touched->count);
    if (request.wants_all)
        intervals_add(&wanted, 0, UINT64_MAX);
    want_namesakes(&wanted, &binary->symbols);
    if (!request.uses_symbols || debug_file_has_dwarf(binary_debug_image(binary)))
        TRY(read_debug_info(source, program, &wanted, request.names_by_symbol));
    if (request.uses_symbols)
        add_bare_symbols(source, &binary->symbols, &wanted);
    return NULL;
}

/* Of a constructor's two symbols the body has the later, C2. */
static const char *name_by_symbol(const struct source_function *function, const struct symbols *symbols,
                                  struct arena *arena)
{
    uint64_t entry = function->ranges.items[0].start;
    const char *name = NULL;
    each_alias (symbol, symbols, entry) {
        if (symbol->start != entry || !symbol->is_function)
            continue;
        if (is_called(function->name, symbol->name, symbol_name_stem_length(symbol->name)))
            return function->name;
        name = !name || strcmp(symbol->name, name) > 0 ? symbol->name : name;
    }
    return name ? arena_string(arena, name, symbol_name_stem_length(name)) : function->name;
}

/* `symbols` is NULL unless they give the names. */
static void group_by_name(struct catalog *catalog, const struct symbols *symbols)
{
    struct arena *arena = &catalog->source.arena;
    vector_each (piece, &catalog->source.pieces) {
        const char *name = symbols ? name_by_symbol(piece->function, symbols, arena) : piece->function->name;
        size_t length = strlen(name), callee_length = symbol_name_canonical_length(name);
        uint32_t index = names_add(&catalog->names, name, length);
        if (index == catalog->functions.count)
            vector_push(&catalog->functions,
                        (struct catalog_function){name, .callee_name = callee_length == length
                                                                           ? name
                                                                           : arena_string(arena, name, callee_length)});
        struct catalog_function *function = &catalog->functions.items[index];
        arena_list_insert(arena, &function->pieces, function->pieces.count, (uint32_t)catalog->pieces.count);
        vector_push(&catalog->pieces, (struct catalog_piece){piece->start, piece->end, piece->function, index, false});
    }
}

/* Of several pieces, `f` and `f.llvm.1` are entries and `f.cold` is not. With no symbol, each first range is. */
static bool is_entry(const struct catalog_piece *piece, const struct catalog_function *function,
                     const struct symbols *symbols)
{
    if (function->pieces.count == 1)
        return true;
    size_t first = vector_count_up_to(symbols, start, piece->start - 1),
           end = vector_count_up_to(symbols, start, piece->end - 1);
    for (size_t i = first; i < end; i++)
        if (is_called(function->name, symbols->items[i].name, symbol_name_canonical_length(symbols->items[i].name)))
            return true;
    return first == end && piece->start == piece->source->ranges.items[0].start;
}

struct error *catalog_build(struct catalog *catalog, struct program *program, struct catalog_request request)
{
    *catalog = (struct catalog){0};
    struct intervals *touched = request.wanted;
    vector_each (run, &request.flow->runs)
        intervals_add(touched, run->from, run->to + 1);
    vector_each (branch, &request.flow->branches) {
        intervals_add(touched, branch->from, branch->from + 1);
        intervals_add(touched, branch->to, branch->to + 1);
    }
    intervals_normalize(touched);
    TRY(read_source(&catalog->source, program, touched, request));
    group_by_name(catalog, request.names_by_symbol ? &program->binary.symbols : NULL);
    vector_each (piece, &catalog->pieces) {
        struct catalog_function *function = &catalog->functions.items[piece->function];
        const struct tie *run = vector_floor(&request.flow->runs, from, piece->end - 1);
        function->is_sampled |= run && run->from >= piece->start;
        function->is_touched |= intervals_overlap(touched, (struct interval){piece->start, piece->end});
        piece->is_entry = request.names_by_symbol ? piece->start == piece->source->ranges.items[0].start
                                                  : is_entry(piece, function, &program->binary.symbols);
    }
    return NULL;
}

const struct catalog_function *catalog_callee(const struct catalog *catalog, uint64_t target)
{
    const struct catalog_piece *piece = vector_floor(&catalog->pieces, start, target);
    return piece && piece->start == target && piece->is_entry ? &catalog->functions.items[piece->function] : NULL;
}

const struct source_span *catalog_spans(const struct catalog_piece *piece, const struct source_span **first)
{
    const struct source_function *source = piece->source;
    *first = source->spans.items + vector_count_up_to(&source->spans, start, piece->start - 1);
    return source->spans.items + vector_count_up_to(&source->spans, start, piece->end - 1);
}

void catalog_free(struct catalog *catalog)
{
    source_map_free(&catalog->source);
    vector_free(&catalog->pieces);
    vector_free(&catalog->functions);
    names_free(&catalog->names);
}
