#include "profile/model/memory_profile.h"

#include "base/guid.h"
#include "base/sort.h"

const struct block_field_spec block_fields[BLOCK_FIELD_END] = {
    {"", 0, KEEP},
    {"AllocCount", 4, ADD},
    {"TotalAccessCount", 8, ADD},
    {"MinAccessCount", 8, LEAST},
    {"MaxAccessCount", 8, MOST},
    {"TotalSize", 8, ADD},
    {"MinSize", 4, LEAST},
    {"MaxSize", 4, MOST},
    {"AllocTimestamp", 4, LATEST},
    {"DeallocTimestamp", 4, LATEST},
    {"TotalLifetime", 8, ADD},
    {"MinLifetime", 4, LEAST},
    {"MaxLifetime", 4, MOST},
    {"AllocCpuId", 4, LATEST},
    {"DeallocCpuId", 4, LATEST},
    {"NumMigratedCpu", 4, KEEP},
    {"NumLifetimeOverlaps", 4, KEEP},
    {"NumSameAllocCpu", 4, KEEP},
    {"NumSameDeallocCpu", 4, KEEP},
    {"DataTypeId", 8, KEEP},
    {"TotalAccessDensity", 8, ADD},
    {"MinAccessDensity", 4, LEAST},
    {"MaxAccessDensity", 4, MOST},
    {"TotalLifetimeAccessDensity", 8, ADD},
    {"MinLifetimeAccessDensity", 4, LEAST},
    {"MaxLifetimeAccessDensity", 4, MOST},
    {"AccessHistogramSize", 4, KEEP},
    {"AccessHistogram", 8, KEEP},
};

/* Indexes count from 1, so that 0 marks a new slot. */
struct pair_slot {
    struct pair {
        uint64_t first, second;
    } key;
    size_t index;
};

struct frame_slot {
    struct heap_frame key;
    size_t index;
};

struct name_slot {
    uint64_t key;
    const char *name;
};

uint32_t memory_profile_push(struct memory_profile *profile, uint32_t outer, struct heap_frame frame)
{
    struct frame_slot *slot = table_slot(&profile->frame_indexes, struct frame_slot, frame);
    if (slot->index == 0) {
        vector_push(&profile->frames, frame);
        slot->index = profile->frames.count;
    }
    return paths_extend(&profile->stacks, outer, (struct frame){NULL, slot->index - 1});
}

struct heap_record *memory_profile_record(struct memory_profile *profile, uint64_t function)
{
    struct pair_slot *slot = table_slot(&profile->record_indexes, struct pair_slot, {function, 0});
    if (slot->index == 0) {
        vector_push(&profile->records, (struct heap_record){.function = function});
        slot->index = profile->records.count;
    }
    return &profile->records.items[slot->index - 1];
}

void memory_profile_add_allocation(struct memory_profile *profile, uint64_t function, struct allocation_site site)
{
    struct heap_record *record = memory_profile_record(profile, function);
    arena_list_insert(&profile->arena, &record->allocations, record->allocations.count, site);
}

struct call_site *memory_profile_call(struct memory_profile *profile, uint64_t function, uint32_t stack)
{
    struct heap_record *record = memory_profile_record(profile, function);
    struct pair_slot *slot = table_slot(&profile->call_indexes, struct pair_slot, {function, stack});
    if (slot->index == 0) {
        arena_list_insert(&profile->arena, &record->calls, record->calls.count, (struct call_site){.stack = stack});
        slot->index = record->calls.count;
    }
    return &record->calls.items[slot->index - 1];
}

void call_site_add_callee(struct memory_profile *profile, struct call_site *site, uint64_t callee)
{
    vector_each (known, &site->callees)
        if (*known == callee)
            return;
    arena_list_insert(&profile->arena, &site->callees, site->callees.count, callee);
}

const char *memory_profile_string(struct memory_profile *profile, const char *text, size_t length)
{
    return names_intern(&profile->strings, text, length);
}

uint64_t memory_profile_name_function(struct memory_profile *profile, const char *name, size_t length)
{
    uint64_t guid = guid_of(name, length);
    table_slot(&profile->function_names, struct name_slot, guid)->name = memory_profile_string(profile, name, length);
    return guid;
}

const char *memory_profile_function_name(const struct memory_profile *profile, uint64_t function)
{
    const struct name_slot *slot = table_find(&profile->function_names, struct name_slot, function);
    return slot ? slot->name : NULL;
}

/* So the static local `main.count` shares the record `main` with the others of its function. */
static struct pair data_key(struct memory_profile *profile, const char *symbol, uint64_t hash)
{
    if (!symbol)
        return (struct pair){0, hash};
    const char *unique = strstr(symbol, ".__uniq.");
    size_t length = *symbol == '.' ? strlen(symbol)
                                   : (size_t)(strchrnul(unique ? unique + strlen(".__uniq.") : symbol, '.') - symbol);
    return (struct pair){1, names_add(&profile->strings, symbol, length)};
}

struct data_record *memory_profile_data(struct memory_profile *profile, const char *symbol, uint64_t hash)
{
    struct pair_slot *slot = table_slot(&profile->data_indexes, struct pair_slot, data_key(profile, symbol, hash));
    if (slot->index == 0) {
        vector_push(
            &profile->data,
            (struct data_record){symbol ? profile->strings.strings.items[slot->key.second] : NULL, .hash = hash});
        slot->index = profile->data.count;
    }
    return &profile->data.items[slot->index - 1];
}

void data_record_add_place(struct memory_profile *profile, struct data_record *record, const char *file, uint32_t line)
{
    struct source_place place = {memory_profile_string(profile, file, strlen(file)), line};
    vector_each (known, &record->places)
        if (known->file == place.file && known->line == line)
            return;
    arena_list_insert(&profile->arena, &record->places, record->places.count, place);
}

static bool is_accessed(struct memory_profile *profile, const char *symbol, uint64_t hash)
{
    const struct pair_slot *slot =
        table_find(&profile->data_indexes, struct pair_slot, data_key(profile, symbol, hash));
    return slot && profile->data.items[slot->index - 1].count > 0;
}

void memory_profile_freeze(struct memory_profile *profile)
{
    struct string_vector *symbols = &profile->cold_symbols;
    struct u64_vector *hashes = &profile->cold_hashes;
    vector_sort(symbols, compare_strings);
    sort_by_u64(hashes->items, hashes->count, sizeof(uint64_t), 0);
    vector_keep_if(symbol, symbols,
                   (symbol == vector_last(symbols) || strcmp(symbol[0], symbol[1]) != 0) &&
                       !is_accessed(profile, *symbol, 0));
    vector_keep_if(hash, hashes,
                   (hash == vector_last(hashes) || hash[0] != hash[1]) && !is_accessed(profile, NULL, *hash));
    table_free(&profile->data_indexes);
    vector_each (record, &profile->data)
        record->count = ~record->count;
    vector_sort_by(&profile->data, count);
    vector_each (record, &profile->data)
        record->count = ~record->count;
}

/* LLVM's default thresholds, in its single precision. By default nothing is hot. */
static bool is_cold(const struct memory_block *block)
{
    float count = (float)block->fields[BLOCK_ALLOC_COUNT];
    return count > 0 && (float)block->fields[BLOCK_TOTAL_LIFETIME_DENSITY] / count / 100 < 0.05F &&
           (float)block->fields[BLOCK_TOTAL_LIFETIME] / count >= 200000;
}

struct heap_summary memory_profile_summarize(const struct memory_profile *profile)
{
    struct heap_summary summary = {0};
    AUTO_FREE bool *is_counted = memory_zeroed(profile->stacks.count + 1, sizeof *is_counted);
    vector_each (record, &profile->records) {
        vector_each (site, &record->allocations) {
            if (is_counted[site->stack])
                continue;
            is_counted[site->stack] = true;
            summary.contexts++;
            summary.cold_contexts += is_cold(site->block);
            uint64_t *largest = is_cold(site->block) ? &summary.largest_cold : &summary.largest_warm;
            *largest = MAX(*largest, site->block->fields[BLOCK_TOTAL_SIZE]);
        }
    }
    return summary;
}

void memory_profile_free(struct memory_profile *profile)
{
    vector_free(&profile->records);
    vector_free(&profile->frames);
    paths_free(&profile->stacks);
    vector_free(&profile->data);
    vector_free(&profile->cold_symbols);
    vector_free(&profile->cold_hashes);
    struct table *tables[] = {&profile->record_indexes, &profile->frame_indexes, &profile->call_indexes,
                              &profile->data_indexes, &profile->function_names};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        table_free(tables[i]);
    names_free(&profile->strings);
    arena_free(&profile->arena);
}
