#include "index.h"

#include <algorithm>
#include <numeric>
#include <stdexcept>

namespace
{

struct Longest : Scorer {
    long score(const Index &index) const override
    {
        std::vector<std::string> words;
        for (const auto &entry : index)
            words.push_back(entry.first);
        std::sort(words.begin(), words.end(), [](const auto &a, const auto &b) { return a.size() > b.size(); });
        return static_cast<long>(words.front().size());
    }
};

struct Spread : Scorer {
    long score(const Index &index) const override
    {
        return std::accumulate(index.begin(), index.end(), 0L, [](long sum, const auto &entry) {
            return sum + entry.second.back() - entry.second.front();
        });
    }
};

} // namespace

const Scorer &pick_scorer(int round)
{
    static const Longest longest;
    static const Spread spread;
    return round % 3 ? static_cast<const Scorer &>(spread) : longest;
}

void add_word(Index &index, unsigned seed, int position)
{
    if (position == 77)
        throw std::range_error("unlucky");
    std::string word;
    for (unsigned rest = seed >> (20 + position % 8); rest; rest /= 5)
        word += static_cast<char>('a' + rest % 5);
    index[word].push_back(position);
}
