/* See "Sample Profile Text Format" in the Clang Compiler User's Manual.
 *
 *     main:64406:13               name:total:head count
 *      2.1: 376                   line offset[.discriminator]: count
 *      4: 581 tail:296 leaf:285   the same, with call targets
 *      2.2: square:632            an inlined call, name:total; its own lines are one space deeper
 *       1: 84
 */
#include "profile/format/llvm_text.h"

#include "base/text.h"

/* A line break in a name would otherwise start a record of its own. */
static void put_name_and_count(struct buffer *out, const char *name, uint64_t count)
{
    size_t length = strcspn(name, "\n\r\x1b");
    if (name[length])
        text_put_printable(out, name);
    else
        buffer_bytes(out, name, length);
    buffer_byte(out, ':');
    buffer_decimal(out, count);
}

static void put_location(struct buffer *out, uint64_t location, size_t depth)
{
    buffer_repeat(out, ' ', depth);
    buffer_decimal(out, location_line(location));
    if (location_discriminator(location)) {
        buffer_byte(out, '.');
        buffer_decimal(out, location_discriminator(location));
    }
    buffer_text(out, ": ");
}

static void put_body(struct buffer *out, const struct function_profile *function, size_t depth)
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
    }
    vector_each (inlinee, &function->inlinees) {
        put_location(out, inlinee->location, depth);
        put_name_and_count(out, inlinee->profile->name, inlinee->profile->total);
        put_body(out, inlinee->profile, depth + 1);
    }
}

void llvm_text_write(struct buffer *out, const struct sample_profile *profile)
{
    vector_each (function, &profile->functions) {
        put_name_and_count(out, (*function)->name, (*function)->total);
        buffer_byte(out, ':');
        buffer_decimal(out, (*function)->head);
        put_body(out, *function, 1);
    }
}
