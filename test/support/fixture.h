/* Synthesizes perf.data. A test states what happened, and separately how perf stored it:
 *
 *     add_event((struct given_event){.branch_filter = ANY_BRANCH});
 *     add_mapping((struct given_mapping){.path = "/bin/toy"});
 *     add_laps(10, (struct given_sample){0});
 *     write_recording("a.data", (struct storage){.container = PIPE, .is_big_endian = true});
 *
 * Zero means the usual throughout: one process, the toy at CODE, and times that rise in the order of the calls.
 * The layouts come from the system's linux/perf_event.h, not from pgen's reader.
 */
#pragma once

#include <linux/perf_event.h>

#include "base/buffer.h"
#include "support/toy.h"

#define CODE UINT64_C(0x555555555000) /* where the toy's code usually is */
#define AT_START UINT64_MAX           /* the time 0 of what perf makes up for running processes */
enum { PID = 100, KERNEL = -1, PERIOD = 1000, MOST_BRANCHES = 40, MOST_FRAMES = 8 };
enum { ANY_BRANCH = PERF_SAMPLE_BRANCH_ANY | PERF_SAMPLE_BRANCH_USER, BRANCH_COUNTERS = 1 << 19 };

struct given_event {
    const char *name;
    uint32_t type;
    uint64_t config, period;
    uint64_t branch_filter;                /* not 0 for branch stacks */
    uint64_t extra_fields, missing_fields; /* against IP, TID, TIME and PERIOD */
    uint64_t read_format;
};

struct given_mapping {
    int pid;
    uint64_t time, start, size, offset;
    uint64_t inode;
    bool has_offset_0, has_start_0, is_data;
    const char *path, *build_id;
};

struct given_branch {
    uint64_t source, target, flags;
};

struct given_sample {
    unsigned event;
    int pid;
    uint64_t time, ip, period, data_address;
    uint16_t mode;
    uint64_t code;                               /* for add_laps(): where the toy's code is */
    size_t branch_count;                         /* needed only if the last entry is all zeros */
    struct given_branch branches[MOST_BRANCHES]; /* newest first */
    uint64_t callchain[MOST_FRAMES];
    struct bytes_given {
        const void *data;
        size_t size;
    } raw;
};

enum container { PLAIN_FILE, PIPE, FOLDER };

struct storage {
    enum container container;
    uint32_t compression; /* 0, or the record type: 81 or 83 */
    size_t payload_size;  /* input bytes for each compressed record; small ones make records straddle */
    bool is_big_endian, is_32_bit;
    bool has_old_mmaps, has_no_trailers, has_no_names;
    bool is_killed;
    bool has_stray_zeros; /* in the build-id table */
    bool has_unsized_ids;
    uint32_t attr_size;
    uint64_t extra_fields; /* for every event */
    uint64_t shuffle_seed; /* if not 0, records are stored in a random order */
};

void add_event(struct given_event event);
void add_mapping(struct given_mapping mapping);
void add_fork(int pid, int parent, uint64_t time);
void add_thread(int pid, int thread);
void add_exit(int pid);
void add_command(int pid, const char *command, bool is_exec);
void add_samples(size_t count, struct given_sample sample);
/* Samples whose branch stacks each show one lap of the toy's loop, with its call. */
void add_laps(size_t count, struct given_sample sample);
/* A record of any other type, and the payload that follows it outside its size. */
void add_record(uint32_t type, size_t word_count, const uint64_t *words, size_t payload_size);
void add_build_id(const char *path, const char *build_id);

/* The usual start: an event with branch stacks, and the toy mapped. */
void add_usual_start(void);
void write_recording(const char *path, struct storage storage);
/* Forgets all that was added. */
void fixture_reset(void);

/* A small seeded generator, so that every machine makes the same cases. */
uint64_t random_below(uint64_t *state, uint64_t limit);
