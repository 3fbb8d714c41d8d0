/* See "Sample Profile Text Format" in the Clang Compiler User's Manual.
 *
 *     main:64406:13               name:total:head count
 *      2.1: 376                   line offset[.discriminator]: count
 *      4: 581 tail:296 leaf:285   the same, with call targets
 *      4: vtables _ZTV1A:9        the vtables that were read there
 *      2.2: square:632            an inlined call, name:total; its own lines are one space deeper
 *       1: 84
 *      !CFGChecksum: 72617220756  with probes
 *      !Attributes: 3             if it has any
 *     [main:3 @ leaf]:90:4        a context that is not nested
 */
#include "profile/format/llvm_text.h"

#include "base/sort.h"
#include "base/text.h"

static void put_name_and_count(struct buffer *out, const char *name, uint64_t count)
{
    text_put_on_one_line(out, name);
    buffer_byte(out, ':');
    buffer_decimal(out, count);
}

static void put_location(struct buffer *out, uint64_t location, size_t depth)
{
    buffer_repeat(out, ' ', depth);
    location_put(out, location);
    buffer_text(out, ": ");
}

static void put_metadata(struct buffer *out, const char *label, uint64_t value, size_t depth)
{
    buffer_repeat(out, ' ', depth);
    buffer_text(out, label);
    buffer_decimal(out, value);
    buffer_byte(out, '\n');
}

static void put_vtables(struct buffer *out, const struct function_profile *function, uint64_t location, size_t depth)
{
    const struct body_record *types = vector_floor(&function->vtables, location, location);
    if (!types || types->location != location)
        return;
    put_location(out, location, depth);
    buffer_text(out, "vtables ");
    vector_each (type, &types->targets) {
        put_name_and_count(out, type->name, type->count);
        buffer_byte(out, ' ');
    }
    buffer_byte(out, '\n');
}

static void put_body(struct buffer *out, const struct function_profile *function, size_t depth, bool has_probes)
{
    buffer_byte(out, '\n');
    vector_each (record, &function->records) {
        put_location(out, record->location, depth);
        buffer_decimal(out, record->count);
        vector_each (target, &record->targets) {
            buffer_byte(out, ' ');
            put_name_and_count(out, target->name, target->count);
        }
        buffer_byte(out, '\n');
        put_vtables(out, function, record->location, depth);
    }
    vector_each (inlinee, &function->inlinees) {
        put_location(out, inlinee->location, depth);
        put_name_and_count(out, inlinee->profile->name, inlinee->profile->total);
        put_body(out, inlinee->profile, depth + 1, has_probes);
        if (inlinee == vector_last(&function->inlinees) || inlinee[1].location != inlinee->location)
            put_vtables(out, function, inlinee->location, depth);
    }
    if (has_probes)
        put_metadata(out, "!CFGChecksum: ", function->checksum, depth);
    if (function->attributes)
        put_metadata(out, "!Attributes: ", function->attributes, depth);
}

void llvm_text_write(struct buffer *out, const struct sample_profile *profile)
{
    vector_each (function, &profile->functions) {
        if (profile->has_contexts) {
            buffer_byte(out, '[');
            frames_put(out, (*function)->context.items, (*function)->context.count);
        }
        put_name_and_count(out, profile->has_contexts ? "]" : (*function)->name, (*function)->total);
        buffer_byte(out, ':');
        buffer_decimal(out, (*function)->head);
        put_body(out, *function, 1, profile->has_probes);
    }
}
