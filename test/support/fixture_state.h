/* What a test has added, for the two halves of the fixture: one collects, the other stores. */
#pragma once

#include "support/fixture.h"

struct given_record {
    uint32_t type;
    uint16_t misc;
    size_t repeats;
    int pid, thread, parent;
    uint64_t time;
    const char *command;
    struct given_mapping mapping;
    struct given_sample sample;
    uint64_t words[8];
    size_t word_count, payload_size;
};

struct given {
    VECTOR(struct given_event) events;
    VECTOR(struct given_record) records;
    VECTOR(struct given_mapping) build_ids;
    uint64_t clock;
};

extern struct given given;

/* Bytes in the byte order of the storage. */
struct encoder {
    struct buffer bytes; /* first, for AUTO_VECTOR */
    struct storage storage;
};

void encode(struct encoder *out, uint64_t value, size_t size);
void encode_text(struct encoder *out, const char *text, size_t alignment);
/* Appends `body` with a record header, and empties it. */
void encode_framed(struct encoder *out, uint32_t type, uint16_t misc, struct encoder *body);
void encode_record(struct encoder *out, const struct given_record *record);
void encode_attr(struct encoder *out, const struct given_event *event);

static inline uint64_t event_id(size_t index)
{
    return 700 + index;
}
