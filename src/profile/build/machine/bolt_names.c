#include "profile/build/machine/bolt_names.h"

#include <inttypes.h>

#include "profile/build/blocks/stubs.h"

static __attribute__((format(printf, 2, 3))) const char *make_name(struct arena *arena, const char *format, ...)
{
    AUTO_VECTOR struct buffer name = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&name, format, arguments);
    va_end(arguments);
    return arena_string(arena, name.items, name.count);
}

/* A local is NAME/N, where N counts the locals of that name, code and data alike, in order of address. */
static void number_locals(struct symbols *wanted, const struct symbols *all[2], struct arena *arena)
{
    struct namesake {
        uint64_t name, address;
    };
    CLEANUP(names_free) struct names names = {0};
    vector_each (symbol, wanted)
        if (symbol->is_local)
            names_add(&names, symbol->name, strlen(symbol->name));
    AUTO_VECTOR VECTOR(struct namesake) namesakes = {0};
    for (size_t i = 0; i < 2 && names.strings.count > 0; i++) {
        vector_each (symbol, all[i]) {
            uint32_t name = symbol->is_local ? names_find(&names, symbol->name, strlen(symbol->name)) : NO_NAME;
            if (name != NO_NAME)
                vector_push(&namesakes, (struct namesake){name + UINT64_C(1), symbol->start});
        }
    }
    vector_sort_by(&namesakes, address, name);
    vector_each (symbol, wanted) {
        if (!symbol->is_local)
            continue;
        uint64_t name = names_find(&names, symbol->name, strlen(symbol->name));
        size_t first = vector_count_up_to(&namesakes, name, name), end = vector_count_up_to(&namesakes, name, name + 1);
        size_t earlier = count_up_to(namesakes.items + first, end - first, sizeof(struct namesake),
                                     offsetof(struct namesake, address), symbol->start - 1);
        symbol->name =
            make_name(arena, "%s%s/%zu", text_starts_with(symbol->name, ".L") ? "PG" : "", symbol->name, earlier + 1);
    }
}

struct seen_table {
    uint64_t key;
};

static void name_data(struct bolt_names *names, const struct routines *routines, const struct accesses *accesses,
                      const struct symbols *all[2], struct arena *arena)
{
    AUTO_VECTOR struct symbols sized = {0};
    vector_each (symbol, all[1])
        if (symbol->start < symbol->end && (sized.count == 0 || symbol->start >= vector_last(&sized)->end))
            vector_push(&sized, *symbol);
    AUTO_FREE bool *is_touched = memory_zeroed(sized.count, sizeof *is_touched);
    vector_each (access, accesses) {
        const struct symbol *symbol = vector_covering(&sized, access->address);
        if (symbol && !is_touched[symbol - sized.items]) {
            is_touched[symbol - sized.items] = true;
            vector_push(&names->data, *symbol);
        }
    }
    number_locals(&names->data, all, arena);
    vector_each (routine, routines) {
        CLEANUP(table_free) struct table seen = {0};
        vector_each (jump, &routine->graph.indirect_jumps) {
            struct jump_source table = jump->source;
            size_t number = seen.count;
            if (table.kind == JUMP_FROM_TABLE && !vector_covering(&sized, table.address))
                table_slot(&seen, struct seen_table, table.address);
            if (seen.count > number)
                vector_push(
                    &names->data,
                    (struct symbol){table.address, table.address + (uint64_t)table.entry_count * table.entry_size,
                                    .name = make_name(arena, "JUMP_TABLE/%s.%zu",
                                                      names->code.items[routine - routines->items].name, number)});
        }
    }
    vector_sort_by(&names->data, start);
}

struct bolt_names bolt_names_make(const struct program *program, const struct routines *routines,
                                  const struct accesses *accesses, struct arena *arena)
{
    struct bolt_names names = {0};
    AUTO_VECTOR struct symbols data = symbols_read(binary_symbol_image(&program->binary), SYMBOLS_IN_DATA);
    const struct symbols *all[] = {&program->binary.symbols, &data};
    vector_each (routine, routines) {
        const struct symbol *symbol = routine->symbol;
        const char *name = symbol ? symbol->name : make_name(arena, "__BOLT_FDE_FUNCat%" PRIx64, routine->start);
        vector_push(&names.code, (struct symbol){routine->start, routine->end, name, symbol && symbol->is_local, true});
    }
    number_locals(&names.code, all, arena);
    if (accesses->count > 0)
        name_data(&names, routines, accesses, all, arena);
    AUTO_VECTOR struct symbols stubs = stubs_find(program, arena);
    vector_each (stub, &stubs) {
        stub->name = stub->is_function ? stub->name : make_name(arena, "__BOLT_PSEUDO_%s", stub->name);
        vector_push(&names.code, *stub);
    }
    vector_sort_by(&names.code, start);
    return names;
}

struct bolt_place bolt_names_place(const struct symbols *symbols, uint64_t address)
{
    const struct symbol *symbol = vector_covering(symbols, address);
    return symbol ? (struct bolt_place){symbol->name, address - symbol->start} : (struct bolt_place){0};
}

void bolt_names_free(struct bolt_names *names)
{
    vector_free(&names->code);
    vector_free(&names->data);
}
