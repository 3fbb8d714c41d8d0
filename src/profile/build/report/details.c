#include "profile/build/report/details.h"

#include "base/demangle.h"
#include "elf/debug_file.h"
#include "profile/build/report/annotation.h"
#include "profile/build/report/flame.h"

enum { MOST_ANNOTATED = 100, MOST_MATCHES = 10, HINT_WIDTH = 110 };
enum match { MATCHES_NOT, MATCHES_PART, MATCHES_WORD, MATCHES_WHOLE };

/* "f.cold" is called "f" too. */
static bool is_called(const char *name, const char *wanted)
{
    return text_starts_with(name, wanted) && strchr(".", name[strlen(wanted)]);
}

/* "push_back" is a word of "std::vector<int>::push_back(int const&)". */
static enum match match_of(const char *wanted, const char *symbol, const char *name)
{
    if (is_called(symbol, wanted) || is_called(name, wanted))
        return MATCHES_WHOLE;
    enum match best = MATCHES_NOT;
    for (const char *at = name; best < MATCHES_WORD && (at = strstr(at, wanted)); at++)
        best = (at == name || strchr(": ", at[-1])) && strchr("(<.[", at[strlen(wanted)]) ? MATCHES_WORD : MATCHES_PART;
    return best;
}

static struct error *no_such_function(const struct binary *binary, const char *wanted)
{
    AUTO_VECTOR struct buffer name = {0};
    vector_each (symbol, &binary->symbols) {
        name.count = 0;
        demangle(&name, symbol->name);
        if (match_of(wanted, symbol->name, buffer_string(&name)) >= MATCHES_WORD)
            return error_hint(error_new(binary->path, "has no samples in %s", wanted),
                              "record a run that spends time there; if it was inlined, name its caller");
    }
    return error_hint(error_new(binary->path, "has no sampled function called %s", wanted),
                      "`pgen report` without --function lists the hottest; if it was inlined, name its caller");
}

static struct error *ambiguous(const struct report *report, const struct u64_vector *matches, const char *wanted)
{
    struct error *error = error_new(report->binary, "has %zu sampled functions that match %s", matches->count, wanted);
    error_hint(error, "give more of the name, or the address, of one of them:");
    for (size_t i = 0; i < MIN(matches->count, MOST_MATCHES); i++) {
        const struct report_function *function = &report->functions.items[matches->items[i]];
        AUTO_VECTOR struct buffer name = {0};
        demangle_abridge(&name, function->name, HINT_WIDTH);
        error_hint(error, "  %#llx  %s", (unsigned long long)function->address, buffer_string(&name));
    }
    return error;
}

/* Overloads, clones and cold parts are shown together. */
static struct error *find_functions(struct u64_vector *matches, const struct report *report,
                                    const struct binary *binary, const char *wanted)
{
    enum match best = MATCHES_PART;
    uint64_t address = text_starts_with(wanted, "0x") ? strtoull(wanted, NULL, 16) : 0;
    vector_each (function, &report->functions) {
        enum match match = address - function->address < function->size
                               ? MATCHES_WHOLE
                               : match_of(wanted, function->symbol, function->name);
        if (match > best) {
            matches->count = 0;
            best = match;
        }
        if (match == best)
            vector_push(matches, (uint64_t)(function - report->functions.items));
    }
    if (matches->count > (best == MATCHES_PART ? 1 : MOST_MATCHES))
        return ambiguous(report, matches, wanted);
    return matches->count > 0 ? NULL : no_such_function(binary, wanted);
}

struct error *details_add(struct report *report, struct source_map *source, const struct study *study, const char *name,
                          bool is_for_page)
{
    const struct binary *binary = &study->program->binary;
    AUTO_VECTOR struct u64_vector chosen = {0};
    TRY(name ? find_functions(&chosen, report, binary, name) : NULL);
    size_t named_count = chosen.count;
    for (size_t i = 0; is_for_page && i < MIN(report->functions.count, MOST_ANNOTATED); i++)
        vector_push(&chosen, i);

    AUTO_VECTOR struct intervals code = {0};
    vector_each (index, &chosen) {
        const struct report_function *function = &report->functions.items[*index];
        intervals_add(&code, function->address, function->address + function->size);
    }
    if (is_for_page)
        flame_list_code(&code, study->counts);
    intervals_normalize(&code);
    if (debug_file_has_dwarf(binary_debug_image(binary)))
        TRY(program_read_source(source, study->program, (struct source_query){&code, .wants_columns = true}));

    CLEANUP(annotator_free) struct annotator annotator = annotator_make(report, study, source);
    for (size_t i = 0; i < chosen.count; i++) {
        struct report_function *function = &report->functions.items[chosen.items[i]];
        function->is_asked_for |= i < named_count;
        if (function->scopes.count == 0)
            annotator_annotate(&annotator, function, function->is_asked_for);
    }
    if (is_for_page)
        flame_add(report, study, source);
    return NULL;
}
