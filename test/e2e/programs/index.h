#pragma once

#include <map>
#include <string>
#include <vector>

using Index = std::map<std::string, std::vector<int>>;

struct Scorer {
    virtual ~Scorer() = default;
    virtual long score(const Index &index) const = 0;
};

const Scorer &pick_scorer(int round);
void add_word(Index &index, unsigned seed, int position);
