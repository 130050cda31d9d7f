#include "tests/fuzz/target.hpp"

#include "models/kit/error.hpp"
#include "tests/support/scratch.hpp"

#include <fstream>
#include <set>

namespace coffer::fuzz {

void require(bool holds, std::string_view property) {
    if (!holds)
        throw std::logic_error(fmt::format("it is not true that {}", property));
}

bool accepts(const std::function<void()>& read, std::string_view subject) {
    try {
        read();
    } catch (const kit::InputError& error) {
        require(std::string_view(error.what()).find(subject) != std::string_view::npos,
                fmt::format("the refusal \"{}\" names {}", error.what(), subject));
        return false;
    }
    return true;
}

/// ext4 would wait for the disk whenever a file is overwritten.
std::filesystem::path vacant_path(std::string_view name) {
    static const test::Scratch folder;
    std::filesystem::remove(folder / name);
    return folder / name;
}

std::filesystem::path saved_as(std::string_view name, std::string_view content) {
    std::filesystem::path path = vacant_path(name);
    std::ofstream(path, std::ios::binary) << content;
    return path;
}

std::string content_of(const std::filesystem::path& path) {
    std::ifstream file(path, std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
}

Samples samples_named(std::string_view part) {
    const std::set<std::filesystem::path> paths(std::filesystem::directory_iterator(COFFER_SOURCE "/scenarios/samples"),
                                                {});
    Samples samples;
    for (const std::filesystem::path& path : paths)
        if (path.filename().string().find(part) != std::string::npos)
            samples.push_back(content_of(path));
    return samples;
}

void put_edge_number(std::string& input, kit::Random& random) {
    const bool in_hex = random.below(3) == 0;
    const std::string_view digits = in_hex ? "0123456789abcdefABCDEF" : "0123456789";
    const std::uint64_t power = random.below(2) == 0 ? random.below(64) : 63 - random.below(2);
    const std::uint64_t number = (std::uint64_t{2} << power) - random.below(2) * (1 + 511 * random.below(2));
    const std::size_t at = random.below(input.size() + 1), digit = input.find_first_of(digits, at);
    if (digit == input.npos || input.find('\0') != input.npos) {
        input.replace(at, sizeof number, text_of(bytes_of(number)));
        return;
    }
    const std::size_t first = input.find_last_not_of(digits, digit) + 1;
    input.replace(first, input.find_first_not_of(digits, digit) - first,
                  in_hex ? fmt::format("{:x}", number) : std::to_string(number));
}

} // namespace coffer::fuzz
