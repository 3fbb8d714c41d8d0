#include "base/nearest_word.h"

#include "base/vector.h"

enum { LONGEST_WORD = 63 };

/* How many letters must be added, dropped, changed or swapped with the next. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    int edits[LONGEST_WORD + 1][LONGEST_WORD + 1];
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t k = 0; k <= b_length; k++) {
            int least = (int)(i + k);
            if (i > 0 && k > 0)
                least = MIN(MIN(edits[i - 1][k], edits[i][k - 1]) + 1, edits[i - 1][k - 1] + (a[i - 1] != b[k - 1]));
            if (i > 1 && k > 1 && a[i - 1] == b[k - 2] && a[i - 2] == b[k - 1])
                least = MIN(least, edits[i - 2][k - 2] + 1);
            edits[i][k] = least;
        }
    }
    return (size_t)edits[a_length][b_length];
}

void nearest_word_consider(struct nearest_word *nearest, const char *word)
{
    size_t length = strnlen(nearest->given, LONGEST_WORD), farthest = (length + 2) / 3;
    size_t distance = edit_distance(nearest->given, length, word, strnlen(word, LONGEST_WORD));
    if (length > 2 && strstr(word, nearest->given))
        distance = MIN(distance, farthest);
    if (distance <= farthest && (!nearest->word || distance < nearest->distance))
        *nearest = (struct nearest_word){nearest->given, word, distance};
}
