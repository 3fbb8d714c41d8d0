#include "elf/dwarf/source_map.h"

#include "elf/debug_file.h"
#include "elf/dwarf/files.h"
#include "elf/dwarf/spans.h"
#include "elf/dwarf/split.h"
#include "elf/dwarf/variables.h"

struct dwarf {
    const struct binary *binary;
    const struct workers *workers;
    struct dwarf_file file, shared;
    struct image shared_image;
    struct package package;
};

/* A unit to read, and what came of it. */
struct unit_task {
    uint64_t smallness; /* large units start first, so that none is left to run alone at the end */
    uint64_t offset;
    struct unit *unit;
    ARENA_LIST(struct source_function *) functions;
    bool is_missing, is_thin;
};

struct unit_reader {
    struct arena arena;
    struct function_finder finder;
    struct span_maker maker;
} PER_WORKER;

struct reading {
    struct dwarf *dwarf;
    VECTOR(struct unit_task) tasks;
    struct unit_reader *readers;
};

static struct error *no_debug_info(const struct binary *binary)
{
    struct error *error = error_new(binary->path, "has no debug info, so its addresses cannot be tied to source lines");
    error_hint(error, "build it with -g (clang: -gline-tables-only -fdebug-info-for-profiling; rustc: -Cdebuginfo=1), "
                      "and record again");
    error_hint(error, "if it was stripped, name the file with its debug info: --debug-binary=FILE");
    if (binary->image.build_id.size) {
        AUTO_FREE char *path = build_id_path(&binary->image.build_id, binary->debug_folder, ".debug");
        error_hint(error, "or install the debug package that has %s", path);
    }
    return error_hint(error, "--format=bolt and --format=order need none");
}

static struct error *open_shared_file(struct dwarf *dwarf)
{
    const char *wanted;
    if (debug_file_find_shared(&dwarf->shared_image, dwarf->file.image, dwarf->binary->debug_folder, &wanted)) {
        dwarf->file.shared = &dwarf->shared;
        TRY(dwarf_file_load(&dwarf->shared, &dwarf->shared_image, "", dwarf->workers));
        return dwarf_file_index(&dwarf->shared, NULL, dwarf->workers);
    }
    if (wanted)
        return error_hint(
            error_new(dwarf->file.image->file.path,
                      "part of its debug info is in %s, which is missing or of another build", wanted),
            "put that file there or beside this one, or name the folder that stands for %s with --debug-dir",
            SYSTEM_DEBUG_FOLDER);
    return NULL;
}

struct error *dwarf_open(struct dwarf **opened, const struct binary *binary, const struct workers *workers)
{
    struct dwarf *dwarf = *opened = memory_zeroed(1, sizeof *dwarf);
    dwarf->binary = binary;
    dwarf->workers = workers;
    if (!debug_file_has_dwarf(binary_debug_image(binary)))
        return no_debug_info(binary);
    TRY(dwarf_file_load(&dwarf->file, binary_debug_image(binary), "", workers));
    TRY(open_shared_file(dwarf));
    TRY(dwarf_file_index(&dwarf->file, NULL, workers));
    vector_each (unit, &dwarf->file.units)
        if (unit->dwo_name)
            return split_open_package(&dwarf->package, binary, workers);
    return NULL;
}

void dwarf_close(struct dwarf *dwarf)
{
    if (!dwarf)
        return;
    vector_each (unit, &dwarf->file.units)
        split_free_unit(unit);
    split_close_package(&dwarf->package);
    dwarf_file_free(&dwarf->file);
    dwarf_file_free(&dwarf->shared);
    image_close(&dwarf->shared_image);
    free(dwarf);
}

struct error *dwarf_find_producer(const char **producer, struct dwarf *dwarf, uint64_t address)
{
    *producer = NULL;
    vector_each (unit, &dwarf->file.units) {
        vector_each (range, &unit->code) {
            if (!interval_holds(*range, address))
                continue;
            struct unit *entries = unit;
            if (!unit->producer && unit->dwo_name)
                TRY(split_find_unit(&entries, unit, &dwarf->package, dwarf->binary));
            *producer = entries ? entries->producer : NULL;
            return NULL;
        }
    }
    return NULL;
}

/* GNU ld lets every unit that had a copy of an inline function claim the one that it kept. The first speaks for all. */
static void choose_units(struct reading *reading, struct source_query query)
{
    struct claim {
        struct interval key;
    };
    struct table claimed = {0};
    vector_each (unit, &reading->dwarf->file.units) {
        size_t claims_before = claimed.count;
        vector_each (range, &unit->code)
            if ((query.names || intervals_overlap(query.addresses, *range)) &&
                vector_covering(&reading->dwarf->binary->code, range->start))
                table_slot(&claimed, struct claim, *range);
        if (claimed.count > claims_before)
            vector_push(&reading->tasks, (struct unit_task){unit->start - unit->end, unit->start, .unit = unit});
    }
    table_free(&claimed);
    vector_sort_by(&reading->tasks, smallness);
}

static struct error *read_unit(void *job, size_t index, unsigned worker)
{
    struct reading *reading = job;
    struct unit_task *task = &reading->tasks.items[index];
    struct unit_reader *reader = &reading->readers[worker];
    struct unit *entries = task->unit;
    if (task->unit->dwo_name)
        TRY(split_find_unit(&entries, task->unit, &reading->dwarf->package, reading->dwarf->binary));
    task->is_missing = !entries;
    if (!entries)
        return NULL;
    TRY(functions_find(&reader->finder, entries));
    input_file_release(&entries->file->image->file, cursor_rest(entries->entries));
    if (!spans_make(&reader->maker, &reader->finder, task->unit))
        return unit_damaged(task->unit);

    struct source_files files =
        reader->finder.query.wants_columns ? files_read(task->unit, &reader->arena) : (struct source_files){0};
    vector_each (found, &reader->finder.found)
        found->function->files = files;

    /* With LTO the entries that have the lines may all be in other units. */
    task->is_thin = !entries->is_assembly && !reader->finder.abbreviations.has_declaration_lines;
    vector_each (found, &reader->finder.found) {
        task->is_thin &= found->function->scopes.items[0].declaration_line == 0;
        if (found->function->spans.count > 0)
            arena_list_insert(&reader->arena, &task->functions, task->functions.count, found->function);
    }
    return NULL;
}

static void add_pieces(struct source_map *map, const struct unit_task *task)
{
    vector_each (range, &task->unit->code) {
        if (task->is_missing)
            vector_push(&map->missing, (struct missing_unit){range->start, range->end, task->unit->dwo_name});
        if (task->is_thin)
            vector_push(&map->thin, *range);
    }
    if (task->is_thin)
        return;
    vector_each (function, &task->functions)
        vector_each (range, &(*function)->ranges)
            vector_push(&map->pieces, (struct source_piece){range->start, range->end, *function});
}

/* Of functions that claim the same code, the one from the first unit is kept. */
static void join_units(struct source_map *map, struct reading *reading)
{
    vector_sort_by(&reading->tasks, offset);
    vector_each (task, &reading->tasks)
        add_pieces(map, task);
    vector_sort_by(&map->missing, start);
    intervals_normalize(&map->thin);
    vector_sort_by(&map->pieces, start);
    size_t kept = 0;
    vector_each (piece, &map->pieces) {
        if (kept > 0 && piece->start < map->pieces.items[kept - 1].end)
            continue;
        map->pieces.items[kept++] = *piece;
    }
    map->pieces.count = kept;
}

struct error *source_map_read(struct source_map *map, struct dwarf *dwarf, struct source_query query)
{
    *map = (struct source_map){0};
    AUTO_FREE struct unit_reader *readers = parallel_allocate(dwarf->workers, sizeof *readers);
    for (struct unit_reader *reader = readers; reader < readers + dwarf->workers->count; reader++)
        reader->finder = (struct function_finder){.binary = dwarf->binary, .query = query, .arena = &reader->arena};
    struct reading reading = {.dwarf = dwarf, .readers = readers};
    choose_units(&reading, query);
    struct error *error = parallel_for(dwarf->workers, reading.tasks.count, read_unit, &reading);
    if (!error)
        join_units(map, &reading);
    for (struct unit_reader *reader = readers; reader < readers + dwarf->workers->count; reader++) {
        arena_adopt(&map->arena, &reader->arena);
        functions_free_finder(&reader->finder);
        spans_free_maker(&reader->maker);
    }
    vector_free(&reading.tasks);
    return error;
}

void source_map_free(struct source_map *map)
{
    vector_free(&map->pieces);
    vector_free(&map->missing);
    vector_free(&map->thin);
    arena_free(&map->arena);
}

const struct source_span *source_map_find(const struct source_map *map, uint64_t address,
                                          const struct source_function **function)
{
    const struct source_piece *piece = vector_covering(&map->pieces, address);
    const struct source_span *span = piece ? vector_floor(&piece->function->spans, start, address) : NULL;
    if (!span || address - span->start >= span->size)
        return NULL;
    *function = piece->function;
    return span;
}

struct variable_search {
    struct dwarf *dwarf;
    struct source_variables *by_unit;
};

static struct error *search_unit(void *job, size_t index, unsigned worker)
{
    (void)worker;
    struct variable_search *search = job;
    struct unit *unit = &search->dwarf->file.units.items[index], *entries = unit;
    if (unit->dwo_name)
        TRY(split_find_unit(&entries, unit, &search->dwarf->package, search->dwarf->binary));
    return entries ? variables_find(&search->by_unit[index], unit, entries) : NULL;
}

struct error *source_variables_read(struct source_variables *variables, struct dwarf *dwarf)
{
    AUTO_FREE struct source_variables *by_unit = memory_zeroed(dwarf->file.units.count, sizeof *by_unit);
    struct error *error =
        parallel_for(dwarf->workers, dwarf->file.units.count, search_unit, &(struct variable_search){dwarf, by_unit});
    for (size_t i = 0; i < dwarf->file.units.count; i++) {
        vector_append(variables, by_unit[i].items, by_unit[i].count);
        arena_adopt(&variables->arena, &by_unit[i].arena);
        source_variables_free(&by_unit[i]);
    }
    vector_sort_by(variables, address);
    return error;
}

void source_variables_free(struct source_variables *variables)
{
    arena_free(&variables->arena);
    vector_free(variables);
}
