#include "profile/model/sample_profile.h"

#include "base/sort.h"
#include "base/text.h"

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

void body_record_add_call(struct arena *arena, struct body_record *record, const char *name, uint64_t count)
{
    size_t low = 0, high = record->targets.count;
    while (low < high) {
        struct call_target *middle = &record->targets.items[(low + high) / 2];
        int order = strcmp(name, middle->name);
        if (order == 0) {
            middle->count += count;
            return;
        }
        if (order < 0)
            high = (low + high) / 2;
        else
            low = (low + high) / 2 + 1;
    }
    arena_list_insert(arena, &record->targets, low, (struct call_target){name, count});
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

/* Returns whether the function itself stays. */
static bool drop_ambiguous(struct function_profile *function)
{
    size_t kept = 0;
    vector_each (inlinee, &function->inlinees)
        if (drop_ambiguous(inlinee->profile))
            function->inlinees.items[kept++] = *inlinee;
    function->inlinees.count = kept;
    return !text_starts_with(function->name, "__cxx_global_var_init") &&
           !text_starts_with(function->name, "__tls_init");
}

void sample_profile_drop_ambiguous(struct sample_profile *profile)
{
    size_t kept = 0;
    vector_each (function, &profile->functions)
        if (drop_ambiguous(*function))
            profile->functions.items[kept++] = *function;
    profile->functions.count = kept;
}

static int compare_targets(const void *left, const void *right)
{
    const struct call_target *a = left, *b = right;
    return COMPARE(b->count, a->count) ?: strcmp(a->name, b->name);
}

static int compare_functions(const void *left, const void *right)
{
    const struct function_profile *a = *(struct function_profile *const *)left,
                                  *b = *(struct function_profile *const *)right;
    return COMPARE(b->total, a->total) ?: strcmp(a->name, b->name);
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
    arena_free(&profile->arena);
}
