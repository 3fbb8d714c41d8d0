/* floor RECORDING: the least that any converter must do. It counts the (source, target, next source) triples of a
 * recording from the simulated PMU, on every CPU, and checks, translates and merges nothing. */
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { SLOT_BITS = 16, SLOT_COUNT = 1 << SLOT_BITS, SAMPLE = 9, WORDS_AHEAD = 256 };
/* In words: of the file's header, and of a sample. */
enum { DATA_OFFSET = 5, DATA_SIZE = 6, BRANCH_COUNT = 5, BRANCHES = 6 };

struct slot {
    uint64_t source, target, end, count;
};

struct part {
    const uint64_t *start, *end;
    size_t distinct;
    pthread_t thread;
};

static int is_sample(const uint64_t *record)
{
    return (uint32_t)*record == SAMPLE && *record >> 48 == 8 * (BRANCHES + 3 * record[BRANCH_COUNT]);
}

static void *count(void *argument)
{
    struct part *part = argument;
    struct slot *slots = calloc(SLOT_COUNT, sizeof *slots);
    size_t distinct = 0;
    for (const uint64_t *record = part->start; slots && record < part->end && distinct < SLOT_COUNT / 2;
         record += *record >> 51) {
        uint64_t end = 0, left = (uint32_t)*record == SAMPLE ? record[BRANCH_COUNT] : 0;
        for (const uint64_t *entry = record + BRANCHES; left > 0; left--, end = entry[0], entry += 3) {
            __builtin_prefetch(entry + WORDS_AHEAD);
            size_t index = (entry[0] ^ entry[1] << 20 ^ end << 40) * 0x9e3779b97f4a7c15 >> (64 - SLOT_BITS);
            struct slot *slot = &slots[index];
            while (slot->count && (slot->source != entry[0] || slot->target != entry[1] || slot->end != end))
                slot = &slots[++index % SLOT_COUNT];
            distinct += slot->count == 0;
            *slot = (struct slot){entry[0], entry[1], end, slot->count + 1};
        }
    }
    part->distinct = distinct;
    free(slots);
    return NULL;
}

int main(int argument_count, char **arguments)
{
    int file = argument_count == 2 ? open(arguments[1], O_RDONLY) : -1;
    const uint64_t *words =
        file < 0 ? MAP_FAILED : mmap(NULL, lseek(file, 0, SEEK_END), PROT_READ, MAP_PRIVATE, file, 0);
    cpu_set_t cpus;
    if (words == MAP_FAILED || sched_getaffinity(0, sizeof cpus, &cpus) != 0)
        return 1;
    static struct part parts[CPU_SETSIZE];
    size_t part_count = CPU_COUNT(&cpus), size = words[DATA_SIZE] / 8;
    for (size_t i = 0; i < part_count; i++) {
        const uint64_t *data = words + words[DATA_OFFSET] / 8;
        parts[i] = (struct part){.start = data + size * i / part_count, .end = data + size * (i + 1) / part_count};
        while (parts[i].start < parts[i].end && !is_sample(parts[i].start))
            parts[i].start++;
        pthread_create(&parts[i].thread, NULL, count, &parts[i]);
    }
    int status = 0;
    for (size_t i = 0; i < part_count; i++) {
        pthread_join(parts[i].thread, NULL);
        printf("%zu distinct triples\n", parts[i].distinct);
        status |= parts[i].distinct == 0 || parts[i].distinct >= SLOT_COUNT / 2;
    }
    return status;
}
