/* See bolt/docs/profiles.md and bolt/include/bolt/Profile/DataReader.h in LLVM. Offsets and addresses are hexadecimal.
 *
 * .fdata names places as "kind name offset", where the kind is 1 for code, 4 for a load and its data, 0 for unknown:
 *
 *     1 work 57 1 helper/1 0 2 668     a branch or fall-through: from, to, mispredictions, count
 *     4 work 72 4 table 8 250          a load: instruction, data, count
 *     no_lbr cpu-clock:u:              or else this header, and the event,
 *     1 work 53 17                     with plain samples: place, count
 *
 * A pre-aggregated file has addresses, with 0 for those outside the binary:
 *
 *     T 1157 1200 1216 668             a branch and the run after it: source, target, end, count
 *     B 1157 1200 668 2                a branch alone: source, target, count, mispredictions
 *     E cpu-clock:u:                   the event,
 *     S 1153 17                        and plain samples
 */
#include "profile/format/bolt.h"

#include "base/text.h"

static void put_name(struct buffer *out, const char *name)
{
    if (!name[strcspn(name, " \\\n\r\x1b")]) {
        buffer_text(out, name);
        return;
    }
    AUTO_VECTOR struct buffer plain = {0};
    text_put_on_one_line(&plain, name);
    vector_each (letter, &plain) {
        if (*letter == ' ' || *letter == '\\')
            buffer_byte(out, '\\');
        buffer_byte(out, (uint8_t)*letter);
    }
}

static void put_hex(struct buffer *out, uint64_t number)
{
    buffer_hex(out, number);
    buffer_byte(out, ' ');
}

static void put_count(struct buffer *out, uint64_t count, uint8_t separator)
{
    buffer_decimal(out, count);
    buffer_byte(out, separator);
}

static void put_place(struct buffer *out, const char *kind, struct bolt_place place)
{
    buffer_text(out, place.name ? kind : "0 ");
    put_name(out, place.name ?: "[unknown]");
    buffer_byte(out, ' ');
    put_hex(out, place.offset);
}

/* BOLT weighs samples by what the event's name says, so it is written as `perf script` prints it. */
static void put_event(struct buffer *out, const char *prefix, const struct bolt_profile *profile)
{
    if (profile->samples.count == 0)
        return;
    buffer_text(out, prefix);
    text_put_on_one_line(out, profile->event_name);
    buffer_text(out, ":\n");
}

void bolt_fdata_write(struct buffer *out, const struct bolt_profile *profile)
{
    put_event(out, "no_lbr ", profile);
    vector_each (sample, &profile->samples) {
        put_place(out, "1 ", sample->from);
        put_count(out, sample->count, '\n');
    }
    vector_each (branch, &profile->branches) {
        put_place(out, "1 ", branch->from);
        put_place(out, "1 ", branch->to);
        put_count(out, branch->misses, ' ');
        put_count(out, branch->count, '\n');
    }
    vector_each (access, &profile->accesses) {
        put_place(out, "4 ", access->from);
        put_place(out, "4 ", access->to);
        put_count(out, access->count, '\n');
    }
}

void bolt_preaggregated_write(struct buffer *out, const struct bolt_profile *profile)
{
    put_event(out, "E ", profile);
    vector_each (sample, &profile->samples) {
        buffer_text(out, "S ");
        put_hex(out, sample->from.offset);
        put_count(out, sample->count, '\n');
    }
    vector_each (branch, &profile->branches) {
        buffer_text(out, branch->run_end ? "T " : "B ");
        put_hex(out, branch->from.offset);
        put_hex(out, branch->to.offset);
        if (branch->run_end) {
            put_hex(out, branch->run_end);
            put_count(out, branch->count, '\n');
        } else {
            put_count(out, branch->count, ' ');
            put_count(out, branch->misses, '\n');
        }
    }
}
