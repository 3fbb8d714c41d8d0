#include "profile/format/name_table.h"

#include <assert.h>

#include "base/sort.h"

struct index_slot {
    const char *key;
    uint64_t index;
};

static void add_names(struct table *indexes, const struct function_profile *function, bool with_vtables)
{
    table_slot(indexes, struct index_slot, function->name);
    vector_each (frame, &function->context)
        table_slot(indexes, struct index_slot, frame->name);
    vector_each (record, &function->records)
        vector_each (target, &record->targets)
            table_slot(indexes, struct index_slot, target->name);
    vector_each (inlinee, &function->inlinees)
        add_names(indexes, inlinee->profile, with_vtables);
    for (size_t i = 0; with_vtables && i < function->vtables.count; i++)
        vector_each (type, &function->vtables.items[i].targets)
            table_slot(indexes, struct index_slot, type->name);
}

struct name_table name_table_build(const struct sample_profile *profile, bool with_vtables)
{
    struct name_table table = {0};
    vector_each (function, &profile->functions)
        add_names(&table.indexes, *function, with_vtables);
    AUTO_VECTOR struct string_vector pointers = {0};
    table_each (struct index_slot, slot, &table.indexes)
        vector_push(&pointers, slot->key);
    vector_sort(&pointers, compare_strings);
    vector_each (name, &pointers) {
        if (table.names.count == 0 || strcmp(*name, *vector_last(&table.names)) != 0)
            vector_push(&table.names, *name);
        table_slot(&table.indexes, struct index_slot, *name)->index = table.names.count - 1;
    }
    return table;
}

uint64_t name_table_index(const struct name_table *table, const char *name)
{
    const struct index_slot *slot = table_find(&table->indexes, struct index_slot, name);
    assert(slot);
    return slot->index;
}

void name_table_free(struct name_table *table)
{
    vector_free(&table->names);
    table_free(&table->indexes);
}
