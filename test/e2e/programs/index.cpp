// Templates, virtual calls, lambdas and exceptions, across two files.
#include "index.h"

#include <cstdio>
#include <stdexcept>

// NOLINTNEXTLINE(bugprone-throwing-static-initialization): the initializer is what is being tested
static const std::string label = "a global that needs an initializer";

int main()
{
    long total = 0;
    for (int round = 0; round < 30; round++) {
        Index index;
        for (int position = 0; position < 400; position++) {
            try {
                add_word(index, 2654435761U * (round + position), position);
            } catch (const std::range_error &) {
                total--;
            }
        }
        total += pick_scorer(round).score(index);
    }
    std::printf("%s: %ld\n", label.c_str(), total);
}
