/* The sorted list of a profile's names, by whose indexes the binary formats refer to them. */
#pragma once

#include "base/table.h"
#include "profile/model/sample_profile.h"

struct name_table {
    struct string_vector names; /* sorted, each once */
    struct table indexes;       /* by pointer, as equal names mostly share one and long ones are slow to hash */
};

struct name_table name_table_build(const struct sample_profile *profile, bool with_vtables);
/* `name` must be one of the profile's own pointers. */
uint64_t name_table_index(const struct name_table *table, const char *name);
void name_table_free(struct name_table *table);
