/* One indirect call with a dominant target, and a rare block that shares its line. */
#include <stdio.h>
#include <stdlib.h>

static int usual(int value)
{
    return value % 1000 * 3 + 1;
}

static int rare(int value)
{
    return value ^ 5;
}

int (*volatile table[])(int) = {usual, rare};

__attribute__((noinline)) int work(int rounds)
{
    int value = 0;
    for (int i = 0; i < rounds; i++) {
        int (*function)(int) = table[i % 64 == 0];
        value = i % 1000 == 999 ? !getenv("DISPATCH") : function(value);
    }
    return value;
}

int main(int count, char **arguments)
{
    (void)arguments;
    printf("%d\n", work(64000 * count));
    return 0;
}
