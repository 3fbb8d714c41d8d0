/* What was counted, and which fields its records have: struct perf_event_attr, in perf_event_open(2). */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/table.h"
#include "perfdata/record.h"

enum { MAX_EVENTS = 8192 };

enum sample_field {
    FIELD_IP = 1 << 0,
    FIELD_TID = 1 << 1,
    FIELD_TIME = 1 << 2,
    FIELD_ADDR = 1 << 3,
    FIELD_READ = 1 << 4,
    FIELD_CALLCHAIN = 1 << 5,
    FIELD_ID = 1 << 6,
    FIELD_CPU = 1 << 7,
    FIELD_PERIOD = 1 << 8,
    FIELD_STREAM_ID = 1 << 9,
    FIELD_RAW = 1 << 10,
    FIELD_BRANCH_STACK = 1 << 11,
    FIELD_IDENTIFIER = 1 << 16,
};

/* What the entries of a branch stack are. */
enum branch_log {
    BRANCHES_NONE,
    BRANCHES_OPEN_CALLS, /* --call-graph lbr: a call chain, in which a long-lived call shows up again and again */
    BRANCHES_FILTERED,   /* real branches, with others left out between them */
    BRANCHES_ALL,        /* every taken branch, so the code between two entries ran straight through */
};

struct event {
    const char *name;
    uint32_t type;
    uint64_t config;
    uint64_t period; /* for samples that have no period of their own */
    uint64_t fields; /* enum sample_field */
    uint64_t read_format;
    enum branch_log branches;
    bool has_user_chains;  /* its call chains reach user code, which those of --call-graph dwarf do not */
    bool has_branch_index; /* a word between a branch stack's size and its entries */
    bool has_trailer;      /* records other than samples end in a time, an id and the like */
};

struct events {
    VECTOR_FIELDS(struct event);
    struct table by_id;
    struct arena names;
};

/* Adds the event of a perf_event_attr of any size; `ids` holds the u64 ids that its records may carry. */
MUST_USE struct error *events_add(struct events *events, struct cursor attr, struct cursor ids, const char *path);
void events_add_id(struct events *events, uint64_t id, uint64_t index);
void events_rename(struct events *events, struct event *event, const char *name);
/* NULL if no event has this id. */
struct event *events_find(const struct events *events, uint64_t id);
void events_free(struct events *events);

/* The event of a sample record, or NULL. */
const struct event *events_of_sample(const struct events *events, struct cursor body);
/* The time in the trailer of any other kernel record. Every event must have FIELD_TIME and a trailer. */
uint64_t events_trailer_time(const struct events *events, struct cursor body);
