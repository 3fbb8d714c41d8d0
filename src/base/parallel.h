/* The one way in which pgen uses threads: a loop whose rounds are independent. */
#pragma once

#include <stdatomic.h>

#include "base/error.h"

enum { MAX_THREADS = 1024 };

/* How a run shares out its work, and how far it has come. */
struct workers {
    unsigned count;                           /* at least 1 */
    _Atomic uint64_t bytes_read, bytes_total; /* of recordings, for a progress bar */
};

/* For loops too short to share. A loop inside a task must use it. */
extern const struct workers one_worker;

/* `worker` is below workers->count, and no two tasks with the same one run at once. */
typedef struct error *parallel_task(void *job, size_t index, unsigned worker);

/* Runs `task` for each index below `count`, starting them in order. Of several errors, returns the lowest index's. */
MUST_USE struct error *parallel_for(const struct workers *workers, size_t count, parallel_task *task, void *job);

/* The same for tasks that cannot fail. */
void parallel_each(const struct workers *workers, size_t count, void (*task)(void *job, size_t index, unsigned worker),
                   void *job);

/* The number of CPUs that this process may run on. */
unsigned parallel_cpu_count(void);

/* What a worker writes to often is aligned so, to keep it off its neighbours' cache lines. */
#define PER_WORKER __attribute__((aligned(128)))

/* A zeroed array with one PER_WORKER struct for each worker. */
__attribute__((returns_nonnull)) void *parallel_allocate(const struct workers *workers, size_t size);
