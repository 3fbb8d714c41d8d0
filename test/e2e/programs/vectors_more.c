long elsewhere(long seed);
long never_called(long seed);

__attribute__((noinline)) static long helper(long value)
{
    long sum = 0;
    while (value > 0)
        sum += value-- % 11;
    return sum;
}

long elsewhere(long seed)
{
    if (__builtin_expect(seed < 0, 0))
        return helper(-seed);
    return seed * 31 + 7;
}

/* Large, so that when --gc-sections moves its debug info to address 0, that covers the code that is kept. */
long never_called(long seed)
{
    volatile long sink = seed;
#pragma GCC unroll 1000
    for (int i = 0; i < 1000; i++)
        sink = sink * 3 + i;
    return sink;
}
