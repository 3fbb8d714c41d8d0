#include "profile/model/sample_profile.h"

#include "base/sort.h"

struct function_profile *function_profile_new(struct arena *arena, const char *name)
{
    struct function_profile *function = arena_new(arena, struct function_profile);
    function->name = name;
    return function;
}

struct body_record *function_profile_record(struct arena *arena, struct function_profile *function, uint64_t location)
{
    size_t index = vector_count_up_to(&function->records, location, location);
    if (index > 0 && function->records.items[index - 1].location == location)
        return &function->records.items[index - 1];
    arena_list_insert(arena, &function->records, index, (struct body_record){.location = location});
    return &function->records.items[index];
}

struct function_profile *function_profile_inlinee(struct arena *arena, struct function_profile *function,
                                                  uint64_t location, const char *name)
{
    size_t index = vector_count_up_to(&function->inlinees, location, location);
    for (; index > 0 && function->inlinees.items[index - 1].location == location; index--) {
        struct function_profile *inlinee = function->inlinees.items[index - 1].profile;
        int order = inlinee->name == name ? 0 : strcmp(inlinee->name, name);
        if (order == 0)
            return inlinee;
        if (order < 0)
            break;
    }
    struct inlinee inlinee = {location, function_profile_new(arena, name)};
    arena_list_insert(arena, &function->inlinees, index, inlinee);
    return inlinee.profile;
}

/* Where the call to `name` is, or belongs. */
static size_t find_target(const struct body_record *record, const char *name, bool *is_there)
{
    size_t low = 0, high = record->targets.count;
    for (*is_there = false; low < high;) {
        size_t middle = (low + high) / 2;
        int order = name == record->targets.items[middle].name ? 0 : strcmp(name, record->targets.items[middle].name);
        *is_there = order == 0;
        if (*is_there)
            return middle;
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

void body_record_add_call(struct arena *arena, struct body_record *record, const char *name, uint64_t count)
{
    bool is_there;
    size_t index = find_target(record, name, &is_there);
    if (!is_there)
        arena_list_insert(arena, &record->targets, index, (struct call_target){name, 0});
    record->targets.items[index].count += count;
}

void function_profile_add_vtable(struct arena *arena, struct function_profile *function, uint64_t location,
                                 const char *vtable, uint64_t count)
{
    size_t index = vector_count_up_to(&function->vtables, location, location);
    if (index == 0 || function->vtables.items[index - 1].location != location)
        arena_list_insert(arena, &function->vtables, index++, (struct body_record){.location = location});
    body_record_add_call(arena, &function->vtables.items[index - 1], vtable, count);
}

struct call_target *function_profile_find_call(const struct function_profile *function, uint64_t location,
                                               const char *name)
{
    const struct body_record *record = vector_floor(&function->records, location, location);
    bool is_there = false;
    size_t index = record && record->location == location ? find_target(record, name, &is_there) : 0;
    return is_there ? &record->targets.items[index] : NULL;
}

/* Merges from the back, in place and in one pass. */
static void merge_records(struct arena *arena, struct function_profile *function, const struct function_profile *more)
{
    size_t ours = 0, count = function->records.count;
    vector_each (record, &more->records) {
        while (ours < function->records.count && function->records.items[ours].location < record->location)
            ours++;
        count += ours == function->records.count || function->records.items[ours].location != record->location;
    }
    ours = function->records.count;
    struct body_record *records = arena_make_room(arena, function->records.items, ours, count, sizeof *records);
    function->records.items = records;
    function->records.count = count;
    for (size_t theirs = more->records.count; theirs-- > 0;) {
        const struct body_record *record = &more->records.items[theirs];
        while (ours > 0 && records[ours - 1].location > record->location)
            records[--count] = records[--ours];
        bool is_there = ours > 0 && records[ours - 1].location == record->location;
        records[--count] = is_there ? records[--ours] : (struct body_record){.location = record->location};
        records[count].count += record->count;
        vector_each (target, &record->targets)
            body_record_add_call(arena, &records[count], target->name, target->count);
    }
}

void function_profile_owe_zeros(struct arena *arena, struct function_profile *function,
                                const struct function_profile *zeros)
{
    enum { MOST_OWED = 16 };
    vector_each (owed, &function->owed_zeros)
        if (*owed == zeros)
            return;
    if (function->owed_zeros.count == MOST_OWED)
        function_profile_settle_zeros(arena, function);
    arena_list_insert(arena, &function->owed_zeros, function->owed_zeros.count, zeros);
}

void function_profile_settle_zeros(struct arena *arena, struct function_profile *function)
{
    vector_each (zeros, &function->owed_zeros)
        merge_records(arena, function, *zeros);
    function->owed_zeros.count = 0;
}

void function_profile_merge(struct arena *arena, struct function_profile *function, const struct function_profile *more)
{
    function->total += more->total;
    function->head += more->head;
    function->checksum = function->checksum ?: more->checksum;
    merge_records(arena, function, more);
    vector_each (zeros, &more->owed_zeros)
        function_profile_owe_zeros(arena, function, *zeros);
    vector_each (inlinee, &more->inlinees) {
        size_t count_before = function->inlinees.count;
        struct function_profile *sum =
            function_profile_inlinee(arena, function, inlinee->location, inlinee->profile->name);
        sum->attributes = function->inlinees.count > count_before ? inlinee->profile->attributes : sum->attributes;
        function_profile_merge(arena, sum, inlinee->profile);
    }
}

void function_profile_inline(struct arena *arena, struct function_profile *function, uint64_t location,
                             const struct function_profile *callee)
{
    size_t count_before = function->inlinees.count;
    struct function_profile *inlinee = function_profile_inlinee(arena, function, location, callee->name);
    if (function->inlinees.count > count_before)
        *inlinee = *callee;
    else
        function_profile_merge(arena, inlinee, callee);
    function->total += callee->total;

    struct body_record *record = vector_floor(&function->records, location, location);
    if (!record || record->location != location)
        return;
    const struct call_target *call = function_profile_find_call(function, location, callee->name);
    if (call) {
        uint64_t removed = MIN(call->count, record->count);
        record->count -= removed;
        function->total -= MIN(removed, function->total);
        arena_list_remove(&record->targets, (size_t)(call - record->targets.items));
    }
    if (record->count == 0)
        arena_list_remove(&function->records, (size_t)(record - function->records.items));
}

uint64_t function_profile_entry_estimate(const struct function_profile *function)
{
    const struct body_record *first = function->records.count > 0 ? function->records.items : NULL;
    vector_each (zeros, &function->owed_zeros)
        if (first && (*zeros)->records.items[0].location < first->location)
            first = NULL;
    return function->head ?: (first ? first->count : 0) ?: function->total > 0;
}

void function_profile_update_total(struct function_profile *function)
{
    function->total = 0;
    vector_each (record, &function->records)
        function->total += record->count;
    vector_each (inlinee, &function->inlinees) {
        function_profile_update_total(inlinee->profile);
        function->total += inlinee->profile->total;
    }
}

void function_profile_cover_calls(struct function_profile *function)
{
    vector_each (record, &function->records) {
        uint64_t calls = 0;
        vector_each (target, &record->targets)
            calls += target->count;
        record->count = MAX(record->count, calls);
    }
}

static int compare_targets(const void *left, const void *right)
{
    const struct call_target *a = left, *b = right;
    return COMPARE(b->count, a->count) ?: strcmp(a->name, b->name);
}

int function_profile_compare_names(const struct function_profile *a, const struct function_profile *b)
{
    for (size_t i = 0; i < MIN(a->context.count, b->context.count); i++) {
        struct frame ours = a->context.items[i], theirs = b->context.items[i];
        int order =
            (ours.name == theirs.name ? 0 : strcmp(ours.name, theirs.name)) ?: COMPARE(ours.location, theirs.location);
        if (order != 0)
            return order;
    }
    return COMPARE(a->context.count, b->context.count) ?: strcmp(a->name, b->name);
}

static int compare_functions(const void *left, const void *right)
{
    const struct function_profile *a = *(struct function_profile *const *)left,
                                  *b = *(struct function_profile *const *)right;
    return COMPARE(b->total, a->total) ?: function_profile_compare_names(a, b);
}

static void sort_targets(struct function_profile *function)
{
    vector_each (record, &function->records)
        vector_sort(&record->targets, compare_targets);
    vector_each (inlinee, &function->inlinees)
        sort_targets(inlinee->profile);
}

void sample_profile_freeze(struct sample_profile *profile)
{
    vector_each (function, &profile->functions)
        sort_targets(*function);
    vector_sort(&profile->functions, compare_functions);
}

void sample_profile_free(struct sample_profile *profile)
{
    vector_free(&profile->functions);
    vector_free(&profile->symbols);
    arena_free(&profile->arena);
}
