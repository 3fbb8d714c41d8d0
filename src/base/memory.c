#include "base/memory.h"

#include <malloc.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>

static void (*exhaustion_handler)(void) = abort;

void memory_on_exhaustion(void (*handler)(void))
{
    exhaustion_handler = handler;
}

void memory_exhausted(void)
{
    exhaustion_handler();
    abort();
}

/* glibc reserves 64 MiB of addresses for each thread's heap, so on a large machine those would use up `ulimit -v`. */
void memory_heed_address_limit(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
        mallopt(M_ARENA_MAX, 1);
}

static void *checked(void *memory)
{
    if (!memory)
        memory_exhausted();
    return memory;
}

void *memory_zeroed(size_t count, size_t size)
{
    return checked(calloc(count ? count : 1, size));
}

void *memory_resize(void *items, size_t count, size_t size)
{
    return checked(reallocarray(items, count ? count : 1, size));
}

char *memory_printf(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text;
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return checked(length < 0 ? NULL : text);
}

void memory_free_pointer(void *pointer_to_pointer)
{
    free(*(void **)pointer_to_pointer);
}

void *memory_aligned(size_t size)
{
    enum { CACHE_LINES = 128, HUGE_PAGE_SIZE = 2 << 20 };
    size_t alignment = size > HUGE_PAGE_SIZE / 2 ? HUGE_PAGE_SIZE : CACHE_LINES;
    void *memory = checked(aligned_alloc(alignment, roundup(size, alignment)));
    if (alignment == HUGE_PAGE_SIZE)
        madvise(memory, MAX(size / HUGE_PAGE_SIZE, 1) * HUGE_PAGE_SIZE, MADV_HUGEPAGE);
    return memset(memory, 0, size);
}

void *memory_map(size_t size)
{
    void *pages = mmap(NULL, size + 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return checked(pages == MAP_FAILED ? NULL : pages);
}

void memory_unmap(void *pages, size_t size)
{
    if (pages)
        munmap(pages, size + 1);
}
