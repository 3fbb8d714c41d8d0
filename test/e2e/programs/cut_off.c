/* leaf() is large where it runs, in busy(), and small in outer(), which samples see only as a caller. */
#define INLINED static inline __attribute__((always_inline))

static volatile unsigned sum;

INLINED void leaf(int is_large)
{
    sum++;
    if (is_large)
        sum = (sum / 3 + sum / 5) * (sum / 7 + sum / 11);
}

INLINED void middle(int is_large)
{
    sum++;
    leaf(is_large);
}

__attribute__((noinline)) void busy(void)
{
    for (int i = 0; i < 1000000; i++)
        middle(1);
}

__attribute__((noinline)) void between(void)
{
    busy();
    sum++;
}

__attribute__((noinline)) void outer(void)
{
    between();
    middle(0);
}

int main(void)
{
    outer();
    return 0;
}
