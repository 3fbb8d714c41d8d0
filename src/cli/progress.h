/* A progress bar on standard error. It appears only on a terminal, and only once a run has lasted a while. */
#pragma once

#include <pthread.h>
#include <semaphore.h>

#include "base/parallel.h"

struct progress {
    const struct workers *workers;
    pthread_t thread;
    sem_t stop;
    bool is_running;
};

void progress_start(struct progress *progress, const struct workers *workers, bool quiet);
/* Erases the bar. It is harmless to stop twice. */
void progress_stop(struct progress *progress);
