#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <vector>

namespace coffer::bench {

/// Adds files to an initramfs, as one more cpio archive. Linux unpacks each of those that follow one another.
class Initramfs {
public:
    using Contents = std::vector<std::uint8_t>;

    explicit Initramfs(Contents& archive);

    /// As an executable, with the folders that it needs. Throws InputError if it cannot have that place.
    void add(const std::string& name, const Contents& data);
    void finish();

private:
    Contents& archive_;
    std::map<std::filesystem::path, unsigned> modes_; ///< Of each entry, as far as the initramfs is uncompressed
};

} // namespace coffer::bench
