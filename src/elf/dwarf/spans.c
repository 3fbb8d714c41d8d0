#include "elf/dwarf/spans.h"

static void request_lines(struct line_requests *requests, struct line_requests *folded,
                          const struct function_finder *finder)
{
    requests->count = folded->count = 0;
    for (size_t i = 0; i < finder->found.count; i++)
        vector_each (range, &finder->found.items[i].function->ranges)
            vector_push(requests, (struct line_request){.start = range->start, .end = range->end, .function = i});
    vector_sort_by(requests, start);
    size_t kept = 0;
    vector_each (request, requests) {
        if (kept == 0 || request->start >= requests->items[kept - 1].end)
            requests->items[kept++] = *request;
        else if (request->start == requests->items[kept - 1].start && request->end == requests->items[kept - 1].end)
            vector_push(folded, *request);
    }
    requests->count = kept;
}

/* Functions that the linker folded all claim the same code. It goes to the one whose lines were read: the one that
 * starts nearest before them. */
static void choose_among_folded(struct span_maker *maker, const struct function_finder *finder)
{
    vector_each (rival, &maker->folded) {
        struct line_request *request = vector_floor(&maker->requests, start, rival->start);
        uint32_t line = request->count > 0 ? maker->rows.items[request->first].line : 0;
        uint32_t ours = line - finder->found.items[request->function].function->scopes.items[0].declaration_line;
        uint32_t theirs = line - finder->found.items[rival->function].function->scopes.items[0].declaration_line;
        request->function = theirs < ours ? rival->function : request->function;
    }
}

/* The ranges of one function's scopes, visited in order of address. */
struct scope_sweep {
    const struct scope_range *next, *end;
};

/* The innermost scope at `address`. Lowers `*limit` to where that may change. */
static uint32_t scope_at(struct span_maker *maker, struct scope_sweep *sweep, uint64_t address, uint64_t *limit)
{
    for (; sweep->next < sweep->end && sweep->next->start <= address; sweep->next++)
        vector_push(&maker->active, sweep->next);
    while (maker->active.count > 0 && (*vector_last(&maker->active))->end <= address)
        maker->active.count--;
    if (sweep->next < sweep->end)
        *limit = MIN(*limit, sweep->next->start);
    if (maker->active.count == 0)
        return 0;
    const struct scope_range *innermost = *vector_last(&maker->active);
    *limit = MIN(*limit, innermost->end);
    return innermost->scope;
}

static void sweep_range(struct span_maker *maker, struct scope_sweep *sweep, const struct line_request *request)
{
    size_t next_row = request->first, end_row = request->first + request->count;
    for (uint64_t address = request->start, limit; address < request->end; address = limit) {
        limit = address + MIN(request->end - address, UINT32_MAX);
        struct source_span span = {.start = address, .scope = scope_at(maker, sweep, address, &limit)};
        while (next_row < end_row && maker->rows.items[next_row].end <= address)
            next_row++;
        const struct line_row *row = next_row < end_row ? &maker->rows.items[next_row] : NULL;
        if (row && row->start <= address) {
            span.line = row->line;
            span.column = row->column;
            span.file = row->file;
            span.discriminator = row->discriminator;
            limit = MIN(limit, row->end);
        } else if (row) {
            limit = MIN(limit, row->start);
        }
        span.size = (uint32_t)(limit - address);
        vector_push(&maker->spans, span);
    }
}

bool spans_make(struct span_maker *maker, const struct function_finder *finder, const struct unit *unit)
{
    request_lines(&maker->requests, &maker->folded, finder);
    if (!lines_read(unit, finder->binary, finder->query.wants_columns, &maker->requests, &maker->rows))
        return false;
    choose_among_folded(maker, finder);
    vector_sort_by(&maker->requests, function);
    for (size_t next = 0; next < maker->requests.count;) {
        size_t index = maker->requests.items[next].function;
        const struct found_function *found = &finder->found.items[index];
        struct scope_sweep sweep = {.next = finder->scope_ranges.items + found->first_range};
        sweep.end = sweep.next + found->range_count;
        maker->spans.count = maker->active.count = 0;
        for (; next < maker->requests.count && maker->requests.items[next].function == index; next++)
            sweep_range(maker, &sweep, &maker->requests.items[next]);
        found->function->spans.items =
            arena_copy(finder->arena, maker->spans.items, maker->spans.count * sizeof(struct source_span));
        found->function->spans.count = maker->spans.count;
    }
    return true;
}

void spans_free_maker(struct span_maker *maker)
{
    vector_free(&maker->requests);
    vector_free(&maker->folded);
    vector_free(&maker->rows);
    vector_free(&maker->spans);
    vector_free(&maker->active);
}
