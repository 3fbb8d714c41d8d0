#include "base/interval.h"

void intervals_normalize(struct intervals *set)
{
    vector_sort_by(set, start);
    size_t kept = 0;
    vector_each (interval, set) {
        if (kept > 0 && interval->start <= set->items[kept - 1].end)
            set->items[kept - 1].end = MAX(set->items[kept - 1].end, interval->end);
        else
            set->items[kept++] = *interval;
    }
    set->count = kept;
}
