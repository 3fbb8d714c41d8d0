#include "profile/build/source/vtables.h"

#include "profile/build/source/stacks.h"

void vtables_add(struct sample_profile *profile, const struct study *study)
{
    CLEANUP(names_free) struct names tops = {0}; /* numbered as the profile's functions are */
    vector_each (function, &profile->functions)
        names_add(&tops, (*function)->name, strlen((*function)->name));
    AUTO_VECTOR struct frames stack = {0};
    vector_each (load, &study->vtable_loads) {
        const struct source_function *source;
        const struct source_span *span = source_map_find(&study->catalog.source, load->instruction, &source);
        if (!span)
            continue;
        stack.count = 0;
        source_stack_append(&stack, source, span->scope, span->line, span->discriminator,
                            study->is_flow_sensitive ? DISCRIMINATORS_WHOLE : DISCRIMINATORS_BASE);
        size_t number = names_add(&tops, source->name, strlen(source->name));
        if (number == profile->functions.count)
            vector_push(&profile->functions, function_profile_new(&profile->arena, source->name));
        struct function_profile *function = profile->functions.items[number];
        for (size_t i = 1; i < stack.count; i++)
            function =
                function_profile_inlinee(&profile->arena, function, stack.items[i - 1].location, stack.items[i].name);
        function_profile_add_vtable(&profile->arena, function, vector_last(&stack)->location, load->vtable,
                                    load->count);
        profile->has_vtables = true;
    }
}
