#include "profile/model/summary.h"

#include "base/names.h"
#include "base/sort.h"

static const uint32_t cutoffs[SUMMARY_CUTOFF_COUNT] = {10000,  100000, 200000, 300000, 400000, 500000, 600000, 700000,
                                                       800000, 900000, 950000, 990000, 999000, 999900, 999990, 999999};

struct frequency {
    uint64_t key; /* a count */
    uint64_t records;
};

static void add_counts(struct summary *summary, struct table *frequencies, const struct function_profile *function)
{
    summary->record_count += function->records.count;
    vector_each (record, &function->records) {
        if (record->count == 0)
            continue;
        summary->sum += record->count;
        summary->largest = MAX(summary->largest, record->count);
        table_slot(frequencies, struct frequency, record->count)->records++;
    }
    vector_each (inlinee, &function->inlinees)
        if (!(inlinee->profile->attributes & ATTRIBUTE_DUPLICATED))
            add_counts(summary, frequencies, inlinee->profile);
}

static void merge_by_name(struct sample_profile *merged, const struct sample_profile *profile)
{
    CLEANUP(names_free) struct names names = {0};
    vector_each (function, &profile->functions) {
        size_t number = names_add(&names, (*function)->name, strlen((*function)->name));
        if (number == merged->functions.count)
            vector_push(&merged->functions, function_profile_new(&merged->arena, (*function)->name));
        struct function_profile *sum = merged->functions.items[number];
        sum->head += (*function)->head;
        vector_each (record, &(*function)->records)
            function_profile_record(&merged->arena, sum, record->location)->count += record->count;
    }
}

struct summary summary_compute(const struct sample_profile *profile)
{
    CLEANUP(sample_profile_free) struct sample_profile merged = {0};
    if (profile->has_contexts) {
        merge_by_name(&merged, profile);
        profile = &merged;
    }
    struct summary summary = {.function_count = profile->functions.count};
    CLEANUP(table_free) struct table frequencies = {0};
    vector_each (function, &profile->functions) {
        summary.largest_head = MAX(summary.largest_head, (*function)->head);
        add_counts(&summary, &frequencies, *function);
    }
    AUTO_VECTOR VECTOR(struct frequency) untaken = {0};
    table_each (struct frequency, frequency, &frequencies)
        vector_push(&untaken, *frequency);
    vector_sort_by(&untaken, key);

    struct summary_entry entry = {0};
    uint64_t taken = 0;
    for (size_t i = 0; i < SUMMARY_CUTOFF_COUNT; i++) {
        entry.cutoff = cutoffs[i];
        uint64_t goal = (uint64_t)((unsigned __int128)summary.sum * entry.cutoff / CUTOFF_SCALE);
        while (taken < goal && untaken.count > 0) {
            struct frequency largest = untaken.items[--untaken.count];
            taken += largest.key * largest.records;
            entry.smallest = largest.key;
            entry.how_many += largest.records;
        }
        summary.entries[i] = entry;
    }
    return summary;
}

static uint64_t smallest_at(const struct summary *summary, uint64_t cutoff)
{
    size_t i = 0;
    while (i + 1 < SUMMARY_CUTOFF_COUNT && cutoffs[i] < cutoff)
        i++;
    return summary->entries[i].smallest;
}

struct thresholds summary_thresholds(const struct sample_profile *profile, const struct llvm_settings *settings)
{
    struct summary summary = summary_compute(profile);
    return (struct thresholds){
        .cold = settings->cold_count != UNSET ? settings->cold_count : smallest_at(&summary, settings->cold_cutoff),
        .hot = settings->hot_count != UNSET ? settings->hot_count : smallest_at(&summary, settings->hot_cutoff),
        .top = smallest_at(&summary, CUTOFF_SCALE / 10),
    };
}
