/* A sample, read in place. Its layout is PERF_RECORD_SAMPLE in perf_event_open(2). */
#pragma once

#include "base/buffer.h"
#include "perfdata/event.h"

/* A taken branch, as struct perf_branch_entry is on a little-endian machine. */
struct branch_entry {
    uint64_t source, target, flags;
};

enum { BRANCH_MISPREDICTED = 1, BRANCH_SPECULATION = 3 << 24, BRANCH_WRONG_PATH = 1 << 24 };

/* Newest first. The entries need not be aligned. */
struct branch_stack {
    const uint8_t *entries;
    size_t count;
};

static inline struct branch_entry branch_stack_at(struct branch_stack stack, size_t index)
{
    struct branch_entry entry;
    const uint8_t *at = stack.entries + index * sizeof entry;
    memcpy(&entry.source, at, 8); /* word by word, or gcc copies it through the stack */
    memcpy(&entry.target, at + 8, 8);
    memcpy(&entry.flags, at + 16, 8);
    return entry;
}

struct sample {
    const struct event *event;
    enum cpu_mode mode;
    uint32_t pid;
    uint64_t time, ip, data_address;
    uint64_t period;         /* at least 1 */
    uint64_t repeats;        /* text can say that a sample occurred many times */
    bool is_unowned;         /* text need not give its process, which is then a guess */
    struct cursor callchain; /* u64 addresses and markers, innermost first */
    struct branch_stack branches;
};

/* Sets the fields that the record has. False if it is damaged. Big-endian branch stacks are converted in `space`. */
bool sample_parse(struct sample *sample, const struct events *events, const struct record *record,
                  struct buffer *space);
