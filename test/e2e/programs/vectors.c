/* Loops that vectorize and unroll, a jump table, recursion, tail calls, callbacks and atomics. */
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#ifndef FIBONACCI_MASK
#define FIBONACCI_MASK 7
#endif

enum { SIZE = 509 };

static float xs[SIZE], ys[SIZE];
static int keys[SIZE];
static atomic_int steps;

long elsewhere(long seed);

static inline float clamp(float value, float limit)
{
    return value > limit ? limit : value;
}

/* vectors_more.c has a function of this name too. */
__attribute__((noinline)) static long helper(long value)
{
    return value % 3 ? value * 7 : value / 3;
}

__attribute__((noinline)) static void blend(int count, float factor)
{
    for (int i = 0; i < count; i++)
        ys[i] = clamp(ys[i] + factor * xs[i], 1e6F);
}

__attribute__((noinline)) static long fibonacci(long n)
{
    return n < 2 ? n : fibonacci(n - 1) + helper(fibonacci(n - 2)) % 5;
}

__attribute__((noinline)) static long step(long state, int operation)
{
    atomic_fetch_add(&steps, 1);
    switch (operation % 6) {
    case 0: return helper(state);
    case 1: return state ^ 0x55;
    case 2: return elsewhere(state);
    case 3: return fibonacci(state & FIBONACCI_MASK);
    case 4: return state >> 1;
    default: return state + operation;
    }
}

static int compare(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

int main(int argc, char **argv)
{
    long state = 1, rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 60;
    for (long round = 0; round < rounds; round++) {
        for (int i = 0; i < SIZE; i++) {
            state = step(state, i) % 100003 + i;
            keys[i] = (int)state;
            xs[i] = (float)(i & 15);
        }
        blend(SIZE - (int)(round % 9), 0.5F);
        qsort(keys, 64, sizeof *keys, compare);
    }
    printf("%ld %g\n", state, ys[17]);
    return 0;
}
