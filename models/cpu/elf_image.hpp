#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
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
        std::uint64_t memory_size;              ///< What lies beyond `bytes` is zero
        std::uint64_t linked_at;                ///< The virtual address, which symbols go by
        std::vector<std::uint8_t> headers = {}; ///< The file's own, if they are mapped just below `address`
    };

    struct Symbol {
        std::string name;
        std::uint64_t address;
        std::uint64_t size; ///< A label has none of its own, and reaches to the end of its section
        bool code;
        bool global;
    };

    /// Throws kit::InputError for any other file. With a `base`, it also takes a position-independent executable that
    /// relocates itself, as OpenSBI does, and puts that there.
    explicit ElfImage(const std::filesystem::path& path, std::optional<std::uint64_t> base = {});
    /// Of a file's contents. The name stands for its path.
    ElfImage(const std::string& name, std::span<const std::uint8_t> contents);

    const std::filesystem::path& path() const { return path_; }
    /// Differs for each reading of a file in this process, and goes with the image where that is copied.
    std::uint64_t serial() const { return serial_; }
    std::uint64_t entry() const { return entry_; }
    const std::vector<Segment>& segments() const { return segments_; }
    /// Whether it names the version of Linux that it needs, as a program does that is linked with glibc.
    bool has_abi_note() const { return has_abi_note_; }

    /// The address of a function, object or label. A global one hides local ones of the same name.
    std::optional<std::uint64_t> symbol(std::string_view name) const;

    /// The segment whose bytes are linked at this address, if any.
    const Segment* segment_at(std::uint64_t address) const;
    /// The function, or failing that the label, that holds an address of code.
    const Symbol* function_at(std::uint64_t address) const;
    /// "function" or "function+0x1c", or nothing if the address is in no known code.
    std::string locate(std::uint64_t address) const;

private:
    class Reader;
    void take(const Reader& reader);

    std::filesystem::path path_;
    std::uint64_t serial_;
    std::uint64_t entry_ = 0;
    std::vector<Segment> segments_;
    std::vector<Symbol> symbols_;
    bool has_abi_note_ = false;
};

} // namespace coffer::cpu
