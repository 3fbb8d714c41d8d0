/* Finds the longest Collatz chain. Something to profile. */
#include <stdio.h>

__attribute__((noinline)) static unsigned chain_length(unsigned long number)
{
    unsigned length = 1;
    for (; number > 1; length++)
        number = number % 2 ? 3 * number + 1 : number / 2;
    return length;
}

int main(void)
{
    unsigned longest = 0;
    for (unsigned long start = 1; start < 1000000; start++) {
        unsigned length = chain_length(start);
        longest = length > longest ? length : longest;
    }
    printf("%u\n", longest);
    return 0;
}
