#include "profile/build/memory/data_profile.h"

#include <ctype.h>
#include <elf.h>

#include "base/guid.h"
#include "elf/debug_file.h"

/* Data is called cold once all that was never seen probably takes under one access in this many. */
enum { UNSEEN_ONE_IN = 200, LONGEST_LITERAL = 1 << 16 };

struct datum {
    uint64_t start, end;
    const char *symbol; /* NULL for a literal */
    uint64_t hash, count;
    const struct source_variable *declaration; /* or NULL */
};

struct data {
    VECTOR_FIELDS(struct datum);
};

/* The samples at or below an address. */
struct total {
    uint64_t address, count;
};

struct totals {
    VECTOR_FIELDS(struct total);
};

static uint64_t samples_below(const struct totals *totals, uint64_t address)
{
    const struct total *total = address > 0 ? vector_floor(totals, address, address - 1) : NULL;
    return total ? total->count : 0;
}

/* The text around `address`, if that is in a read-only section; it starts there unless `looks_back`. */
static bool find_literal(struct datum *literal, const struct image *image, uint64_t address, bool looks_back)
{
    vector_each (section, &image->sections) {
        if (!(section->flags & SHF_ALLOC) || address - section->start >= section->bytes.size ||
            !text_starts_with(section->name, ".rodata"))
            continue;
        const uint8_t *bytes = section->bytes.data, *first = bytes + (address - section->start), *at = first;
        const uint8_t *nul = memchr(at, 0, MIN(section->bytes.size - (size_t)(at - bytes), LONGEST_LITERAL));
        while (looks_back && first > bytes && at - first < LONGEST_LITERAL &&
               (isprint(first[-1]) || isspace(first[-1])))
            first--;
        for (const uint8_t *byte = first; looks_back && nul && byte < nul; byte++)
            if (!isprint(*byte) && !isspace(*byte))
                return false; /* a jump table, or a constant */
        if (!nul || (looks_back && nul - first < 2))
            return false;
        *literal =
            (struct datum){section->start + (uint64_t)(first - bytes), section->start + (uint64_t)(nul + 1 - bytes),
                           .hash = guid_of((const char *)first, (size_t)(nul + 1 - first))};
        return true;
    }
    return false;
}

static void list_data(struct data *data, const struct binary *binary, const struct source_variables *variables,
                      const struct totals *totals)
{
    AUTO_VECTOR struct symbols symbols = symbols_read(binary_symbol_image(binary), SYMBOLS_IN_DATA);
    AUTO_VECTOR struct intervals known = {0};
    vector_each (symbol, &symbols) {
        if (symbol->start == symbol->end || symbol->name[0] == '.') /* a label, or a literal that ThinLTO named */
            continue;
        const struct source_variable *declaration = vector_floor(variables, address, symbol->start);
        vector_push(
            data,
            (struct datum){symbol->start, symbol->end, symbol->name,
                           .declaration = declaration && declaration->address == symbol->start ? declaration : NULL});
    }
    struct datum literal;
    vector_each (variable, variables) {
        if (!variable->has_name && find_literal(&literal, &binary->image, variable->address, false)) {
            literal.declaration = variable;
            vector_push(data, literal);
        }
    }
    vector_each (datum, data)
        intervals_add(&known, datum->start, datum->end);
    intervals_normalize(&known);
    /* Only clang's -g describes literals. Others are found by looking around the addresses that were read. */
    uint64_t covered_until = 0;
    vector_each (total, totals) {
        if (total->address >= covered_until && !vector_covering(&known, total->address) &&
            find_literal(&literal, &binary->image, total->address, true)) {
            vector_push(data, literal);
            covered_until = literal.end;
        }
    }
}

static struct totals add_up(const struct accesses *accesses)
{
    struct totals totals = {0};
    vector_each (access, accesses)
        vector_push(&totals, (struct total){access->address, access->count});
    vector_sort_by(&totals, address);
    vector_add_up_equals(&totals, count);
    for (size_t i = 1; i < totals.count; i++)
        totals.items[i].count += totals.items[i - 1].count;
    return totals;
}

/* Copies of a literal that the linker merged are one datum with many declarations. */
static bool is_copy(const struct data *data, const struct datum *datum)
{
    return datum > data->items && datum[-1].start == datum->start && !datum[-1].symbol == !datum->symbol &&
           datum[-1].end == datum->end;
}

static void add_hot(struct memory_profile *profile, struct data_verdict *verdict, const struct data *data)
{
    uint64_t seen_once = 0;
    vector_each (datum, data) {
        if (datum->count == 0)
            continue;
        struct data_record *record = memory_profile_data(profile, datum->symbol, datum->hash);
        record->count += datum->symbol || !is_copy(data, datum) ? datum->count : 0;
        if (datum->declaration && *datum->declaration->file)
            data_record_add_place(profile, record, datum->declaration->file, datum->declaration->line);
        verdict->samples += is_copy(data, datum) ? 0 : datum->count;
        seen_once += datum->count == 1;
    }
    /* Good and Turing: what was never seen takes about the share of what was seen once. 3 more cover bad luck. */
    verdict->samples_needed = (seen_once + 3) * UNSEEN_ONE_IN;
}

/* A compiler looks up a cold variable by its whole name, as it was before ThinLTO promoted it. */
static void add_cold(struct memory_profile *profile, const struct data *data)
{
    vector_each (datum, data) {
        if (datum->count > 0)
            continue;
        const char *promoted = datum->symbol ? strstr(datum->symbol, ".llvm.") : NULL;
        if (datum->symbol)
            vector_push(&profile->cold_symbols,
                        memory_profile_string(profile, datum->symbol,
                                              promoted ? (size_t)(promoted - datum->symbol) : strlen(datum->symbol)));
        else
            vector_push(&profile->cold_hashes, datum->hash);
    }
}

struct error *data_profile_add(struct memory_profile *profile, struct data_verdict *verdict,
                               const struct accesses *accesses, struct program *program)
{
    const struct binary *binary = &program->binary;
    *verdict = (struct data_verdict){0};
    if (!symbols_are_present(binary_symbol_image(binary)))
        return error_hint(error_new(binary->path, "has no symbol table, so its variables have no names"),
                          "give the unstripped binary, or name the file with its symbols: --debug-binary=FILE");
    CLEANUP(source_variables_free) struct source_variables variables = {0};
    if (debug_file_has_dwarf(binary_debug_image(binary)))
        TRY(program_read_variables(&variables, program));
    AUTO_VECTOR struct totals totals = add_up(accesses);
    AUTO_VECTOR struct data data = {0};
    list_data(&data, binary, &variables, &totals);
    vector_each (datum, &data)
        datum->count = samples_below(&totals, datum->end) - samples_below(&totals, datum->start);
    profile->has_data = true;
    add_hot(profile, verdict, &data);
    if (verdict->samples >= verdict->samples_needed)
        add_cold(profile, &data);
    return NULL;
}
