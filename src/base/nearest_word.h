/* Which of some words a mistyped one was meant to be. */
#pragma once

#include <stddef.h>

struct nearest_word {
    const char *given;
    const char *word; /* NULL while none is near */
    size_t distance;
};

/* Of equally near words, the first wins. */
void nearest_word_consider(struct nearest_word *nearest, const char *word);
