#include "profile/model/report.h"

#include "base/demangle.h"
#include "base/sort.h"

const char *report_text(struct report *report, const char *text)
{
    return arena_string(&report->arena, text, strlen(text));
}

const char *report_name(struct report *report, const char *symbol, size_t width)
{
    AUTO_VECTOR struct buffer name = {0}, brief = {0};
    demangle(&name, symbol);
    if (width > 0 && name.count > width)
        demangle_abridge(&brief, buffer_string(&name), width);
    return report_text(report, buffer_string(brief.count > 0 ? &brief : &name));
}

void report_count(struct report *report, struct named_counts *list, const char *name, uint64_t count)
{
    if (list->count > 0 && vector_last(list)->name == name)
        vector_last(list)->count += count;
    else
        arena_list_insert(&report->arena, list, list->count, (struct named_count){name, count});
}

static int compare_counts(const void *left, const void *right)
{
    const struct named_count *a = left, *b = right;
    return COMPARE(b->count, a->count) ?: strcmp(a->name, b->name);
}

void report_rank(struct named_counts *list)
{
    vector_sort(list, compare_strings);
    for (size_t i = 1; i < list->count; i++) {
        if (strcmp(list->items[i - 1].name, list->items[i].name) == 0) {
            list->items[i].count += list->items[i - 1].count;
            list->items[i - 1].count = 0;
        }
    }
    vector_keep_if(item, list, item->count > 0);
    vector_sort(list, compare_counts);
}

void report_free(struct report *report)
{
    vector_free(&report->functions);
    vector_free(&report->curve);
    vector_free(&report->flame);
    vector_free(&report->heat.cells);
    vector_free(&report->movements);
    arena_free(&report->arena);
}
