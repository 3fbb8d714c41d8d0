#include "base/parallel.h"

#include <pthread.h>
#include <sched.h>

enum { STACK_SIZE = 2 << 20 };

const struct workers one_worker = {.count = 1};

struct loop {
    parallel_task *task;
    void *job;
    size_t count;
    atomic_size_t next;
};

struct worker {
    struct loop *loop;
    unsigned number;
    pthread_t thread;
    struct error *error;
    size_t failed_index;
};

static void *work(void *argument)
{
    struct worker *worker = argument;
    struct loop *loop = worker->loop;
    for (size_t index; (index = atomic_fetch_add(&loop->next, 1)) < loop->count;) {
        worker->error = loop->task(loop->job, index, worker->number);
        if (worker->error) {
            worker->failed_index = index;
            atomic_store(&loop->next, loop->count);
            break;
        }
    }
    return NULL;
}

struct error *parallel_for(const struct workers *workers, size_t count, parallel_task *task, void *job)
{
    struct loop loop = {.task = task, .job = job, .count = count};
    unsigned wanted = (unsigned)MIN(workers->count, count), started = 1;
    AUTO_FREE struct worker *team = memory_zeroed(wanted, sizeof *team);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    for (; started < wanted; started++) {
        team[started] = (struct worker){.loop = &loop, .number = started};
        if (pthread_create(&team[started].thread, &attributes, work, &team[started]) != 0)
            break; /* those that did start do all the work */
    }
    pthread_attr_destroy(&attributes);
    team[0].loop = &loop;
    work(&team[0]);

    struct worker *first = &team[0];
    for (struct worker *worker = team + 1; worker < team + started; worker++) {
        pthread_join(worker->thread, NULL);
        if (worker->error && (!first->error || worker->failed_index < first->failed_index)) {
            error_free(first->error);
            first = worker;
        } else {
            error_free(worker->error);
        }
    }
    return first->error;
}

struct sure_job {
    void (*task)(void *job, size_t index, unsigned worker);
    void *job;
};

static struct error *run_sure_task(void *job, size_t index, unsigned worker)
{
    const struct sure_job *sure = job;
    sure->task(sure->job, index, worker);
    return NULL;
}

void parallel_each(const struct workers *workers, size_t count, void (*task)(void *job, size_t index, unsigned worker),
                   void *job)
{
    error_free(parallel_for(workers, count, run_sure_task, &(struct sure_job){task, job}));
}

unsigned parallel_cpu_count(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (unsigned)CPU_COUNT(&allowed) : MAX_THREADS;
}

void *parallel_allocate(const struct workers *workers, size_t size)
{
    return memory_aligned(workers->count * size);
}
