// json FILE ROUNDS: parses a document with nlohmann's JSON library, and converts it to and from other forms.
#include <fstream>
#include <iostream>
#include <nlohmann/json.hpp>
#include <sstream>

int main(int count, char **arguments)
try {
    if (count != 3)
        return 2;
    std::stringstream file;
    file << std::ifstream(arguments[1]).rdbuf();
    const std::string text = file.str();
    std::size_t check = 0;
    for (int rounds = std::stoi(arguments[2]); rounds > 0; rounds--) {
        const auto document = nlohmann::json::parse(text);
        check += document.dump(2).size();
        check += nlohmann::json::from_cbor(nlohmann::json::to_cbor(document)) == document;
    }
    std::cout << check << '\n';
} catch (...) {
    return 1;
}
