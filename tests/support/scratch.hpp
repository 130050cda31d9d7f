#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace coffer::test {

/// A temporary folder that goes away with the test.
class Scratch {
public:
    Scratch();
    ~Scratch();
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;

    std::filesystem::path operator/(std::string_view name) const { return root_ / name; }
    std::filesystem::path write(std::string_view name, std::string_view content) const;
    std::string read(std::string_view name) const;

private:
    std::filesystem::path root_;
};

} // namespace coffer::test
