#include "models/cpu/pmp.hpp"

#include "models/cpu/memory_port.hpp"

namespace coffer::cpu {
namespace {

constexpr std::uint64_t address_unit = 4;
constexpr std::uint64_t address_mask = (std::uint64_t{1} << 54) - 1;
constexpr std::uint64_t below_grain = page_size / address_unit - 1;
constexpr std::uint8_t config_mask = 0x9f;
constexpr std::uint8_t power_of_two_bits = 0x18;

} // namespace

void Pmp::reset() {
    entries_ = {};
    decode();
}

/// The bits below the grain are kept, but how they read depends on the matching mode.
std::uint64_t Pmp::address(unsigned index) const {
    if (index >= entries_.size())
        return 0;
    const Entry& entry = entries_[index];
    return entry.matching() == Matching::power_of_two ? entry.address | below_grain >> 1 : entry.address & ~below_grain;
}

/// W without R is reserved, and NA4 is finer than the grain.
void Pmp::set_config(unsigned index, std::uint8_t value) {
    if (index >= entries_.size() || entries_[index].locked())
        return;
    Entry& entry = entries_[index];
    entry.config = value & config_mask & ~((value & readable) == 0 ? writable : 0U);
    if (entry.matching() == Matching::four_bytes)
        entry.config |= power_of_two_bits;
    decode();
}

void Pmp::set_address(unsigned index, std::uint64_t value) {
    if (index >= entries_.size() || entries_[index].locked())
        return;
    const unsigned next = index + 1;
    if (next < entries_.size() && entries_[next].locked() && entries_[next].matching() == Matching::top_of_range)
        return;
    entries_[index].address = value & address_mask;
    decode();
}

/// The answer holds from the nearest edge of an earlier entry to the next.
void Pmp::find_region(std::uint64_t physical) const {
    latest_ = {0, ~std::uint64_t{0}, 0, all};
    for (const Entry& entry : entries_) {
        if (entry.first >= entry.end)
            continue;
        const bool matches = entry.first <= physical && physical < entry.end;
        for (const std::uint64_t edge : {entry.first, entry.end})
            edge <= physical ? latest_.first = std::max(latest_.first, edge)
                             : latest_.end = std::min(latest_.end, edge);
        if (matches) {
            latest_.below_machine = entry.config & all;
            latest_.for_machine = entry.locked() ? latest_.below_machine : all;
            return;
        }
    }
}

void Pmp::decode() {
    ++revision_;
    latest_ = {};
    any_locked_ = false;
    std::uint64_t previous = 0;
    for (unsigned index = 0; index < entries_.size(); ++index) {
        Entry& entry = entries_[index];
        const std::uint64_t top = (entry.address & ~below_grain) * address_unit;
        if (entry.matching() == Matching::power_of_two) {
            // The trailing ones give the size. Adding one carries through them.
            const std::uint64_t shown = address(index);
            entry.first = (shown & (shown + 1)) * address_unit;
            entry.end = ((shown | (shown + 1)) + 1) * address_unit;
        } else {
            entry.first = previous;
            entry.end = entry.matching() == Matching::top_of_range ? top : 0;
        }
        previous = top;
        any_locked_ |= entry.locked();
    }
}

} // namespace coffer::cpu
