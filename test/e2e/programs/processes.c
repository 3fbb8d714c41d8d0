/* Spends time in a forked child, a thread and a second copy of itself, and in a library that it opens twice. */
#include <dlfcn.h>
#include <pthread.h>
#include <stddef.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define SPIN(name) \
    __attribute__((noinline)) void *name(void *unused) \
    { \
        struct timespec start, now; \
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start); \
        do { \
            for (volatile int i = 0; i < 200000; i++) \
                ; \
            clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now); \
        } while ((now.tv_sec - start.tv_sec) * 1000000000 + now.tv_nsec - start.tv_nsec < 30000000); \
        return unused; \
    }

#ifdef LIBRARY
SPIN(in_library)
#else
SPIN(in_child)
SPIN(in_thread)
SPIN(in_copy)
SPIN(in_parent)

int main(int argc, char **argv)
{
    if (argc < 2)
        return in_copy(NULL) != NULL;
    if (fork() == 0)
        return in_child(NULL) != NULL;
    if (fork() == 0)
        return execl(argv[0], argv[0], NULL);
    pthread_t thread;
    pthread_create(&thread, NULL, in_thread, NULL);
    for (int i = 0; i < 2; i++) {
        void *library = dlopen(argv[1], RTLD_NOW);
        ((void *(*)(void *))dlsym(library, "in_library"))(NULL);
        dlclose(library);
    }
    in_parent(NULL);
    pthread_join(thread, NULL);
    while (wait(NULL) > 0)
        ;
    return 0;
}
#endif
