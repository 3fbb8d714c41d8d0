#include "profile/build/compiler.h"

#include <ctype.h>

#include "elf/debug_file.h"

/* So many samples, evenly spread, are asked. */
enum { VOTER_COUNT = 31 };

/* As in "GNU C17 12.2.0 -O2", "GNU C++17 15.1.0" or "GNU GIMPLE 12.2.0". */
static unsigned gcc_version_in(const char *producer)
{
    if (!text_starts_with(producer, "GNU "))
        return 0;
    while (*producer && !(producer[0] == ' ' && isdigit((unsigned char)producer[1])))
        producer++;
    return (unsigned)strtoul(producer, NULL, 10);
}

static struct u64_vector choose_voters(const struct counts *counts)
{
    AUTO_VECTOR VECTOR(struct hit) places = {0};
    vector_each (trace, &counts->traces)
        if (is_inside(trace->target))
            vector_push(&places, (struct hit){trace->target, trace->count, 0});
    vector_append(&places, counts->hits.items, counts->hits.count);
    double total = 0, passed = 0;
    vector_each (place, &places)
        total += (double)place->count;
    struct u64_vector voters = {0};
    vector_each (place, &places) {
        passed += (double)place->count;
        while (voters.count < VOTER_COUNT && ((double)voters.count + 0.5) * total < passed * (double)VOTER_COUNT)
            vector_push(&voters, place->address);
    }
    return voters;
}

struct error *compiler_find_gcc(unsigned *version, struct program *program, const struct counts *counts)
{
    *version = 0;
    if (!debug_file_has_dwarf(binary_debug_image(&program->binary)))
        return NULL;
    AUTO_VECTOR struct u64_vector voters = choose_voters(counts), gcc_votes = {0};
    size_t other_votes = 0;
    vector_each (address, &voters) {
        const char *producer;
        TRY(program_find_producer(&producer, program, *address));
        if (!producer || text_starts_with(producer, "GNU AS"))
            continue;
        if (gcc_version_in(producer))
            vector_push(&gcc_votes, gcc_version_in(producer));
        else
            other_votes++;
    }
    sort_by_u64(gcc_votes.items, gcc_votes.count, sizeof(uint64_t), 0);
    if (gcc_votes.count > other_votes)
        *version = (unsigned)gcc_votes.items[gcc_votes.count / 2];
    return NULL;
}
