#pragma once

#include "models/cpu/privilege.hpp"

#include <array>
#include <cstdint>

namespace coffer::cpu {

/// Physical memory protection: 16 entries with a grain of 4 KiB, so that one answer holds for a whole page.
class Pmp {
public:
    /// As in an entry's configuration.
    enum Permission : unsigned { readable = 1, writable = 2, executable = 4, all = 7 };

    void reset();

    /// An entry's byte of pmpcfg, and its pmpaddr. Those of the 48 entries that are absent are zero.
    std::uint8_t config(unsigned index) const { return index < entries_.size() ? entries_[index].config : 0; }
    std::uint64_t address(unsigned index) const;
    void set_config(unsigned index, std::uint8_t value);
    void set_address(unsigned index, std::uint64_t value);

    unsigned permissions(std::uint64_t physical, Privilege privilege) const {
        if (physical < latest_.first || physical >= latest_.end)
            find_region(physical);
        return privilege == Privilege::machine ? latest_.for_machine : latest_.below_machine;
    }
    /// If not, all of memory is open to that privilege.
    bool restricts(Privilege privilege) const { return privilege != Privilege::machine || any_locked_; }
    /// Changes whenever the permissions may have.
    std::uint64_t revision() const { return revision_; }

private:
    enum class Matching { off, top_of_range, four_bytes, power_of_two };

    struct Entry {
        std::uint8_t config = 0;
        std::uint64_t address = 0;
        std::uint64_t first = 0, end = 0; ///< The bytes that it matches

        Matching matching() const { return static_cast<Matching>(config >> 3 & 3); }
        bool locked() const { return (config & 0x80) != 0; }
    };

    /// Addresses that all have the same permissions.
    struct Region {
        std::uint64_t first = 0, end = 0;
        unsigned below_machine = 0, for_machine = 0;
    };

    void find_region(std::uint64_t physical) const;
    void decode();

    mutable Region latest_; ///< That was asked about
    std::array<Entry, 16> entries_;
    bool any_locked_ = false;
    std::uint64_t revision_ = 0;
};

} // namespace coffer::cpu
