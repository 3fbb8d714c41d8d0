// Allocations that are used much and little, reached through inlined and real calls.
#include <cstdlib>
#include <unistd.h>

static inline char *allocate(size_t size)
{
    return new char[size]();
}

__attribute__((noinline)) char *make_buffer(size_t size)
{
    char *buffer = allocate(size);
    buffer[0] = 1;
    return buffer;
}

__attribute__((noinline)) long use_often(int rounds)
{
    volatile char *buffer = make_buffer(64);
    long total = 0;
    for (int i = 0; i < rounds; i++)
        total += buffer[0];
    delete[] buffer;
    return total;
}

int main(int argc, char **)
{
    char *volatile idle = make_buffer(1 << 16);
    long total = use_often(100000 * argc);
    total += use_often(10);
    usleep(1100000); // a cold allocation lives for over a second
    delete[] idle;
    return total == 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
