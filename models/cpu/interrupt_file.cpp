#include "models/cpu/interrupt_file.hpp"

#include <bit>

namespace coffer::cpu {
namespace {

enum Select : std::uint64_t { eidelivery = 0x70, eithreshold = 0x72, eip0 = 0x80, eie0 = 0xc0, past_selects = 0x100 };

/// Of `eip` and `eie`, RV64 has only the even registers.
constexpr std::size_t word_of(std::uint64_t select) {
    return select % (eie0 - eip0) / 2;
}

} // namespace

void InterruptFile::receive(std::uint32_t identity) {
    if (identity > 0 && identity <= last_identity)
        pending_[identity / 64] |= std::uint64_t{1} << identity % 64;
}

unsigned InterruptFile::top() const {
    for (unsigned word = 0; word < pending_.size(); ++word) {
        if (const std::uint64_t active = pending_[word] & enabled_[word]; active != 0) {
            const unsigned identity = 64 * word + std::countr_zero(active);
            return threshold_ == 0 || identity < threshold_ ? identity : 0;
        }
    }
    return 0;
}

std::optional<std::uint64_t> InterruptFile::read(std::uint64_t select) const {
    if (select < eidelivery || select >= past_selects || (select >= eip0 && select % 2 != 0))
        return std::nullopt;
    if (select < eip0)
        return select == eidelivery ? delivers_ : select == eithreshold ? threshold_ : 0;
    return word_of(select) < pending_.size() ? (select < eie0 ? pending_ : enabled_)[word_of(select)] : 0;
}

void InterruptFile::write(std::uint64_t select, std::uint64_t value) {
    if (select == eidelivery)
        delivers_ = value == 1;
    else if (select == eithreshold && value <= last_identity)
        threshold_ = value;
    else if (const std::size_t word = word_of(select); select >= eip0 && word < pending_.size())
        (select < eie0 ? pending_ : enabled_)[word] = word == 0 ? value & ~std::uint64_t{1} : value;
}

} // namespace coffer::cpu
