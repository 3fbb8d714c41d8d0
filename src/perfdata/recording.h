/* A perf.data recording: everything in it but the samples, which sample.h then reads in place.
 *
 * A sample can precede, in the file, the mapping that it depends on. So opening makes a quick pass over the record
 * headers, and builds each process's address space as a function of time. Samples can then be read in any order.
 */
#pragma once

#include "base/build_id.h"
#include "base/names.h"
#include "base/parallel.h"
#include "perfdata/event.h"
#include "perfdata/stream.h"
#include "perfdata/timeline.h"

#define KERNEL_PID UINT32_MAX
#define KERNEL_PATH "[kernel.kallsyms]"

enum object_kind {
    OBJECT_FILE,
    OBJECT_ANONYMOUS, /* memory that no file on disk describes: JIT code, or code copied to huge pages */
    OBJECT_KERNEL,
    OBJECT_MODULE,
};

/* Something that was mapped as code. */
struct object {
    const char *path; /* as the process saw it, less any " (deleted)" */
    enum object_kind kind;
    struct build_id build_id;
    uint64_t device, inode; /* 0 if unknown */
    bool was_replaced;      /* another file took its place while perf ran, and the build-id table describes that one */
    const char *anchor;     /* of the kernel: the symbol whose run-time address its mapping's offset is */
};

enum change_kind { CHANGE_NOTHING, CHANGE_MAP, CHANGE_FORK, CHANGE_EXEC, CHANGE_RENAME };

/* Something that happened to a process. */
struct change {
    uint64_t time;
    enum change_kind kind;
    uint32_t pid;
    uint32_t parent;             /* of a fork */
    uint32_t object;             /* of a mapping: an index into the recording's objects */
    uint64_t start, end, offset; /* of a mapping */
    const char *command;         /* of an exec or a rename */
};

/* What the recording is known to lack. */
struct losses {
    uint64_t records, samples; /* that the kernel had no room for */
    uint64_t throttles;        /* times that it held back sampling */
    bool is_cut_short;
    bool has_missing_mappings; /* perf gave up reading some process's */
    bool has_hidden_kernel;    /* perf was not allowed to see the kernel's addresses */
};

enum trace_kind { TRACE_NONE, TRACE_INTEL_PT, TRACE_INTEL_BTS, TRACE_CORESIGHT, TRACE_ARM_SPE, TRACE_OTHER };

struct recording {
    const char *path;
    VECTOR(struct stream) streams;
    struct events events;
    VECTOR(struct object) objects;
    VECTOR(struct change) changes; /* by time */
    struct timeline mappings;      /* an address's value is the index of the change that mapped it */
    bool has_times;                /* if not, a record's position stands in for its time */
    uint32_t first_pid;            /* for samples that name no process */
    uint64_t sample_count;
    struct losses losses;
    enum trace_kind raw_trace;
    const char *architecture, *cpu, *host, *perf_version; /* NULL if not stated */
    bool is_from_perf_stat;

    bool is_text;              /* from `perf script`; its samples are not counted until they are scanned */
    bool is_dump;              /* of text: it is that of `perf report -D`, of which only addresses are read */
    struct timeline owners;    /* of text: the mappings of all processes, as if they were those of process 0 */
    bool has_shared_addresses; /* of text: two processes had different files at one address */

    struct names strings;
    struct table object_indexes, deferred_chains;
    struct table stated_build_ids; /* by the number of a path in `strings` */
};

enum haste { SURVEYS_ALL, MAY_PRESUME };

bool recording_recognizes(const struct input_file *file);
/* Takes over `file`, which is a perf.data file or folder, or text. Close the recording even if this fails. */
MUST_USE struct error *recording_open(struct recording *recording, struct input_file *file, struct workers *workers,
                                      enum haste haste);
/* Whether only its start was surveyed. What a scan finds is then to be confirmed, and any error is no more than a
 * reason to reopen it. */
bool recording_is_presumed(const struct recording *recording);
MUST_USE struct error *recording_confirm(struct recording *recording);
MUST_USE struct error *recording_reopen(struct recording *recording, struct workers *workers);
void recording_close(struct recording *recording);
