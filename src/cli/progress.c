#include "cli/progress.h"

#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum { TICK_NANOSECONDS = 100000000, TICKS_BEFORE_SHOWN = 5, BAR_WIDTH = 30 };

static void draw(const struct workers *workers, unsigned tick)
{
    uint64_t total = workers->bytes_total, done = MIN(workers->bytes_read, total);
    int percent = total ? (int)(100 * done / total) : 0, filled = percent * BAR_WIDTH / 100;
    fprintf(stderr, "\r%-8s [%.*s%*s] %3d%% %c", total && done == total ? "building" : "reading", filled,
            "##############################", BAR_WIDTH - filled, "", percent, "-\\|/"[tick % 4]);
}

static bool wait_for_stop(sem_t *stop)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += (deadline.tv_nsec + TICK_NANOSECONDS) / 1000000000;
    deadline.tv_nsec = (deadline.tv_nsec + TICK_NANOSECONDS) % 1000000000;
    return sem_timedwait(stop, &deadline) == 0;
}

static void *animate(void *argument)
{
    struct progress *progress = argument;
    unsigned tick = 0;
    while (!wait_for_stop(&progress->stop))
        if (++tick >= TICKS_BEFORE_SHOWN)
            draw(progress->workers, tick);
    if (tick >= TICKS_BEFORE_SHOWN)
        fputs("\r\033[K", stderr);
    return NULL;
}

void progress_start(struct progress *progress, const struct workers *workers, bool quiet)
{
    *progress = (struct progress){.workers = workers};
    progress->is_running = !quiet && isatty(STDERR_FILENO) && sem_init(&progress->stop, 0, 0) == 0 &&
                           pthread_create(&progress->thread, NULL, animate, progress) == 0;
}

void progress_stop(struct progress *progress)
{
    if (!progress->is_running)
        return;
    sem_post(&progress->stop);
    pthread_join(progress->thread, NULL);
    sem_destroy(&progress->stop);
    progress->is_running = false;
}
