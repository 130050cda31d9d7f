// The entry points of libFuzzer, which ignores arguments that start with two dashes:
//   fuzzer --list
//   fuzzer --samples TARGET FOLDER
//   fuzzer --TARGET [libFuzzer's own arguments]
#include "tests/fuzz/target.hpp"

#include <fmt/core.h>

#include <fstream>

namespace coffer::fuzz {
namespace {

const Target* chosen = nullptr;

const Target& target_named(std::string_view name) {
    for (const Target* target : targets)
        if (target->name == name)
            return *target;
    fmt::print(stderr, "'{}' is not a target; choose from:\n", name);
    for (const Target* target : targets)
        fmt::print(stderr, "  {}\n", target->name);
    std::exit(2);
}

void start(const std::vector<std::string_view>& arguments) {
    const std::string_view first = arguments.size() > 1 && arguments[1].starts_with("--") ? arguments[1].substr(2) : "";
    if (first == "list") {
        for (const Target* target : targets)
            fmt::print("{}\n", target->name);
        std::exit(0);
    }
    if (first == "samples" && arguments.size() == 4) {
        const Samples samples = target_named(arguments[2]).samples();
        std::filesystem::create_directories(arguments[3]);
        for (std::size_t index = 0; index < samples.size(); ++index)
            std::ofstream(fmt::format("{}/sample-{}", arguments[3], index), std::ios::binary) << samples[index];
        std::exit(0);
    }
    chosen = &target_named(first);
}

} // namespace
} // namespace coffer::fuzz

extern "C" int LLVMFuzzerInitialize(const int* count, char*** arguments) {
    coffer::fuzz::start({*arguments, *arguments + *count});
    return 0;
}

extern "C" std::size_t LLVMFuzzerMutate(char* data, std::size_t size, std::size_t room);

extern "C" std::size_t LLVMFuzzerCustomMutator(char* data, std::size_t size, std::size_t room, unsigned seed) {
    coffer::kit::Random random(seed);
    if (random.below(4) > 0)
        return LLVMFuzzerMutate(data, size, room);
    std::string input(data, size);
    coffer::fuzz::put_edge_number(input, random);
    return input.copy(data, room);
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
    coffer::fuzz::chosen->check({data, size});
    return 0;
}
