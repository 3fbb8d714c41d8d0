#include "base/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>

enum { STACK_SIZE = 2 << 20 };

const struct workers one_worker = {.count = 1};

struct loop {
    parallel_task *task;
    void *job;
    size_t count;
    atomic_size_t next;
    struct error *error;
    size_t failed_index;
};

/* Helper threads last as long as the process. Starting them for each loop is serial work, and Linux often queues a new
 * thread behind its parent for some milliseconds, while it wakes an old one on an idle CPU. */
static struct {
    pthread_mutex_t lock;
    pthread_cond_t has_seats, is_idle;
    struct loop *loop;
    unsigned size, busy;
    unsigned seats; /* how many more helpers may join the loop */
} crew = {
    .lock = PTHREAD_MUTEX_INITIALIZER, .has_seats = PTHREAD_COND_INITIALIZER, .is_idle = PTHREAD_COND_INITIALIZER};

static void fail(struct loop *loop, size_t index, struct error *error)
{
    atomic_store(&loop->next, loop->count);
    pthread_mutex_lock(&crew.lock);
    if (loop->error && loop->failed_index < index) {
        error_free(error);
    } else {
        error_free(loop->error);
        loop->error = error;
        loop->failed_index = index;
    }
    pthread_mutex_unlock(&crew.lock);
}

static void work(struct loop *loop, unsigned worker)
{
    for (size_t index; (index = atomic_fetch_add(&loop->next, 1)) < loop->count;) {
        struct error *error = loop->task(loop->job, index, worker);
        if (error)
            fail(loop, index, error);
    }
}

static _Noreturn void *help(void *unused)
{
    (void)unused;
    pthread_mutex_lock(&crew.lock);
    for (;;) {
        while (crew.seats == 0)
            pthread_cond_wait(&crew.has_seats, &crew.lock);
        struct loop *loop = crew.loop;
        unsigned worker = crew.seats--;
        crew.busy++;
        pthread_mutex_unlock(&crew.lock);
        work(loop, worker);
        pthread_mutex_lock(&crew.lock);
        if (--crew.busy == 0)
            pthread_cond_signal(&crew.is_idle);
    }
}

/* If some cannot be started, the others do all the work. Helpers take only the signals of their own faults, so that
 * the main thread can put off the rest. */
static void hire(unsigned size)
{
    if (crew.size >= size)
        return;
    sigset_t blocked, previous;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGBUS);
    sigdelset(&blocked, SIGSEGV);
    pthread_sigmask(SIG_BLOCK, &blocked, &previous);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    for (pthread_t thread; crew.size < size && pthread_create(&thread, &attributes, help, NULL) == 0;)
        crew.size++;
    pthread_attr_destroy(&attributes);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
}

static void work_with_helpers(struct loop *loop, unsigned helpers)
{
    pthread_mutex_lock(&crew.lock);
    crew.loop = loop;
    crew.seats = helpers;
    pthread_mutex_unlock(&crew.lock);
    pthread_cond_broadcast(&crew.has_seats);
    hire(helpers);
    work(loop, 0);
    pthread_mutex_lock(&crew.lock);
    crew.seats = 0;
    while (crew.busy > 0)
        pthread_cond_wait(&crew.is_idle, &crew.lock);
    crew.loop = NULL;
    pthread_mutex_unlock(&crew.lock);
}

struct error *parallel_for(const struct workers *workers, size_t count, parallel_task *task, void *job)
{
    struct loop loop = {.task = task, .job = job, .count = count};
    unsigned wanted = (unsigned)MIN(workers->count, count);
    if (wanted > 1)
        work_with_helpers(&loop, wanted - 1);
    else
        work(&loop, 0);
    return loop.error;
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
