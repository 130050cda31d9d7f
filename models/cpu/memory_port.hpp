#pragma once

#include "models/cpu/environment.hpp"

#include <array>
#include <bit>
#include <cstdint>
#include <optional>

namespace coffer::cpu {

constexpr std::uint64_t page_size = 4096;
constexpr std::uint64_t line_size = 64;

constexpr std::uint64_t page_of(std::uint64_t address) {
    return address / page_size;
}

enum class Access { read, write };

/// A core's way to physical memory: by a direct pointer where the environment grants one or has lent a cache line, and
/// through its calls elsewhere.
class MemoryPort {
public:
    /// The part of a grant that lies in one page, or a lent line.
    struct Window {
        std::uint64_t first = 0;
        std::uint8_t* data = nullptr;
        /// By access and log2 of its size, the number of offsets at which it may start: so one comparison checks both
        /// bounds and the permission.
        std::array<std::array<std::uint16_t, 4>, 2> starts{};

        bool admits(std::uint64_t address, std::size_t size, Access access) const {
            return address - first < starts[static_cast<int>(access)][std::bit_width(size - 1)];
        }
        std::uint8_t* at(std::uint64_t address) const { return data + (address - first); }
    };

    explicit MemoryPort(Environment& environment) : environment_(environment) {}

    /// The window that admits an access without a call to the environment, if there is one.
    const Window* admitting(std::uint64_t address, std::size_t size, Access access) {
        if (const Window& page = windows_[slot_of(address)]; page.admits(address, size, access)) [[likely]]
            return &page;
        const Window& line = lines_[address / line_size % line_count];
        if (!line.admits(address, size, access))
            return nullptr;
        ++line_hits_;
        return &line;
    }

    /// The bytes themselves, for which it asks the environment for a direct pointer if need be. Null if there is none.
    std::uint8_t* pointer(std::uint64_t address, std::size_t size, Access access);

    /// As the environment's calls: no access crosses a page, and false is an access fault.
    bool fetch(std::uint64_t address, ByteSpan bytes) { return read(address, bytes, false); }
    bool load(std::uint64_t address, ByteSpan bytes) { return read(address, bytes, true); }
    bool store(std::uint64_t address, ByteView bytes);
    bool modify(std::uint64_t address, ByteSpan bytes, const std::function<bool()>& change);

    void write_back(std::uint64_t address, bool drop);
    std::optional<std::uint64_t> fence();
    /// Whether a store or a write-back may still be on its way.
    bool has_posted() const { return has_posted_; }
    void note_posted(bool posted) { has_posted_ = posted; }

    /// How many data accesses have gone through the environment.
    std::uint64_t transfers() const { return transfers_; }

    std::uint64_t line_hits() const { return line_hits_; }

    void lend(const DirectRange& line);
    void take_back(std::uint64_t line);
    void revoke(std::uint64_t first, std::uint64_t last);

private:
    static constexpr std::size_t window_count = 256;
    static constexpr std::size_t line_count = 1024;
    static constexpr std::size_t refusal_count = 61; ///< A prime, because devices sit at round addresses

    /// Memories begin at round addresses too, and folding in high bits keeps their first pages apart.
    static std::size_t slot_of(std::uint64_t address) { return (page_of(address) ^ address >> 24) % window_count; }

    const DirectRange* grant(std::uint64_t address);
    bool read(std::uint64_t address, ByteSpan bytes, bool is_data);

    Environment& environment_;
    std::array<Window, window_count> windows_;
    std::array<Window, line_count> lines_;
    std::array<std::optional<DirectRange>, 8> grants_; ///< The latest, from which a large memory refills its windows
    std::size_t next_grant_ = 0;
    std::array<std::optional<std::uint64_t>, refusal_count> refused_pages_;
    std::uint64_t transfers_ = 0;
    std::uint64_t line_hits_ = 0;
    bool has_posted_ = false;
};

} // namespace coffer::cpu
