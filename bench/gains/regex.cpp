// regex FILE ROUNDS: searches a text with the C++ library's regular expressions.
#include <fstream>
#include <iostream>
#include <regex>

int main(int count, char **arguments)
try {
    if (count != 3)
        return 2;
    const std::regex patterns[] = {std::regex(R"(\b[A-Z][a-z]+ (of|and|or) \w+)"), std::regex(R"((\w+)ing\b.*\bthe)"),
                                   std::regex(R"([0-9]+(\.[0-9]+)?|"[^"]*")"),
                                   std::regex("licen[sc]e", std::regex::icase)};
    std::ptrdiff_t check = 0;
    for (int rounds = std::stoi(arguments[2]); rounds > 0; rounds--) {
        std::ifstream file(arguments[1]);
        for (std::string line; std::getline(file, line);)
            for (const std::regex &pattern : patterns)
                check += std::distance(std::sregex_iterator(line.begin(), line.end(), pattern), std::sregex_iterator());
    }
    std::cout << check << '\n';
} catch (...) {
    return 1;
}
