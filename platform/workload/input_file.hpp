#pragma once

#include <filesystem>
#include <memory>
#include <span>

namespace coffer::workload {

/// The bytes of a regular file, unpacked if it is gzip or zstd. Every failure is a kit::InputError.
class InputFile {
public:
    explicit InputFile(const std::filesystem::path& path);
    ~InputFile();

    /// Fills the front of `into`, and says how far. Zero at the end.
    std::size_t read(std::span<char> into);

private:
    struct Chain;
    std::unique_ptr<Chain> chain_;
};

} // namespace coffer::workload
