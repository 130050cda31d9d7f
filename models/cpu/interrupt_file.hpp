#pragma once

#include <array>
#include <cstdint>
#include <optional>

namespace coffer::cpu {

/// An interrupt file of the incoming MSI controller (IMSIC), as in chapter 3 of the RISC-V Advanced Interrupt
/// Architecture. A hart has one for machine mode and one for the supervisor, and reaches each through its CSRs.
class InterruptFile {
public:
    /// Identities go from 1 to this, and the lowest is the most urgent.
    static constexpr unsigned last_identity = 255;

    /// A message has arrived. One that names no identity is ignored.
    void receive(std::uint32_t identity);
    /// The most urgent identity that is pending, enabled and below the threshold, or zero.
    unsigned top() const;
    void claim() { pending_[top() / 64] &= ~(std::uint64_t{1} << top() % 64); }
    bool interrupts() const { return delivers_ && top() != 0; }

    /// The registers that `miselect` or `siselect` names. Nothing if there is no such register.
    std::optional<std::uint64_t> read(std::uint64_t select) const;
    void write(std::uint64_t select, std::uint64_t value);

private:
    using Bits = std::array<std::uint64_t, (last_identity + 1) / 64>;

    Bits pending_{}, enabled_{};
    std::uint8_t threshold_ = 0;
    bool delivers_ = false;
};

} // namespace coffer::cpu
