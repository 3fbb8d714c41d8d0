/* Heap allocation that cannot fail, so that an error always means bad input or I/O. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define CLEANUP(function) __attribute__((cleanup(function)))
#define AUTO_FREE CLEANUP(memory_free_pointer)

/* Sets what happens when memory runs out. The handler must not return; the default aborts. */
void memory_on_exhaustion(void (*handler)(void));
_Noreturn void memory_exhausted(void);
/* Call it before any thread starts. */
void memory_heed_address_limit(void);

__attribute__((returns_nonnull)) void *memory_zeroed(size_t count, size_t size);
__attribute__((returns_nonnull)) void *memory_resize(void *items, size_t count, size_t size);
__attribute__((returns_nonnull, format(printf, 1, 2))) char *memory_printf(const char *format, ...);
void memory_free_pointer(void *pointer_to_pointer);

/* Starts loading a byte into the cache. It need not exist, so the sum is not made with pointers. */
static inline __attribute__((always_inline)) void memory_prefetch(const void *base, size_t offset)
{
    __builtin_prefetch((const void *)((uintptr_t)base + offset)); /* NOLINT(performance-no-int-to-ptr) */
}

/* Zeroed, on cache lines of its own and, if it is large, on huge pages, which spare page faults and TLB misses. */
__attribute__((returns_nonnull)) void *memory_aligned(size_t size);

/* Zeroed pages straight from the kernel: only those that are touched cost anything. */
__attribute__((returns_nonnull)) void *memory_map(size_t size);
void memory_unmap(void *pages, size_t size);
