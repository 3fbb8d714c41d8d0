/* A chain holds markers that say whose frames follow. The kernel can put off reading the user's frames: then a marker
 * and a cookie stand for them, and a later record with that cookie brings them, unless it is lost. */
#include "perfdata/callchain.h"

#define FIRST_MARKER ((uint64_t)-4095)
#define MARKER_KERNEL ((uint64_t)-128)
#define MARKER_USER ((uint64_t)-512)
#define MARKER_DEFERRED ((uint64_t)-640)

struct deferred_slot {
    uint64_t key;
    uint32_t frames; /* the number of their bytes among the recording's strings, as few chains are distinct */
    uint32_t size;
};

void callchain_add_deferred(struct recording *recording, struct cursor body)
{
    uint64_t cookie = cursor_u64(&body);
    struct cursor frames = cursor_take_array(&body, cursor_u64(&body), 8);
    *table_slot(&recording->deferred_chains, struct deferred_slot, cookie) =
        (struct deferred_slot){cookie, names_add(&recording->strings, (const char *)frames.at, cursor_left(&frames)),
                               (uint32_t)cursor_left(&frames)};
}

static struct cursor deferred_frames(const struct recording *recording, uint64_t cookie, bool big_endian)
{
    const struct deferred_slot *slot = table_find(&recording->deferred_chains, struct deferred_slot, cookie);
    struct cursor frames =
        cursor_over(slot ? (struct bytes){(const uint8_t *)recording->strings.strings.items[slot->frames], slot->size}
                         : (struct bytes){0});
    frames.big_endian = big_endian;
    return frames;
}

void callchain_read(struct u64_vector *frames, const struct sample *sample, const struct recording *recording,
                    bool of_kernel)
{
    frames->count = 0;
    uint64_t owner = 0, wanted = of_kernel ? MARKER_KERNEL : MARKER_USER;
    bool is_deferred = false;
    for (struct cursor chain = sample->callchain; cursor_left(&chain) >= 8;) {
        vector_reserve(frames, cursor_left(&chain) / 8);
        uint64_t *next = frames->items + frames->count, address = 0;
        while (cursor_left(&chain) >= 8 && (address = cursor_u64(&chain)) < FIRST_MARKER) {
            *next = address;
            next += owner ? owner == wanted : address >> 63 == of_kernel; /* text has no markers */
        }
        frames->count = (size_t)(next - frames->items);
        owner = address;
        if (address == MARKER_DEFERRED && !is_deferred) {
            chain = deferred_frames(recording, cursor_u64(&chain), chain.big_endian);
            owner = MARKER_USER;
            is_deferred = true;
        }
    }
}
