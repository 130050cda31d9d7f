#pragma once

#include <filesystem>
#include <vector>

namespace coffer::cli {

/// A long run must not end in finding that its results have nowhere to go, nor overwrite what it read.
class FilesInUse {
public:
    void read(const std::filesystem::path& path);
    /// Throws InputError if it cannot be written, or is one of those that are in use already.
    void write(const std::filesystem::path& path);

private:
    std::vector<std::filesystem::path> files_;
};

} // namespace coffer::cli
