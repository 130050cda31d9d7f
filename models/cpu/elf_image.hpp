#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace coffer::cpu {

/// A firmware executable, read whole and checked to be one that a core can run.
class ElfImage {
public:
    struct Segment {
        std::uint64_t address; ///< Physical
        std::vector<std::uint8_t> bytes;
        std::uint64_t memory_size; ///< What lies beyond `bytes` is zero
    };

    struct Symbol {
        std::string name;
        std::uint64_t address;
        std::uint64_t size; ///< A label has none of its own, and reaches to the end of its section
        bool code;
        bool global;
    };

    /// Throws kit::InputError for any other file.
    explicit ElfImage(const std::filesystem::path& path);

    const std::filesystem::path& path() const { return path_; }
    std::uint64_t entry() const { return entry_; }
    const std::vector<Segment>& segments() const { return segments_; }

    /// The address of a function, object or label. A global one hides local ones of the same name.
    std::optional<std::uint64_t> symbol(std::string_view name) const;

    /// "function" or "function+0x1c", or nothing if the address is in no known code.
    std::string locate(std::uint64_t address) const;

private:
    std::filesystem::path path_;
    std::uint64_t entry_ = 0;
    std::vector<Segment> segments_;
    std::vector<Symbol> symbols_;
};

} // namespace coffer::cpu
