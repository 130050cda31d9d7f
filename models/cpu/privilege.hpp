#pragma once

#include <cstdint>

namespace coffer::cpu {

/// Numbered as in mstatus.MPP.
enum class Privilege : std::uint8_t { user = 0, supervisor = 1, machine = 3 };

/// All that the CSRs say about address translation, and about whose accesses PMP sees.
struct Regime {
    static constexpr std::uint64_t bare = 0, sv39 = 8;
    static constexpr std::uint64_t mode_of(std::uint64_t satp) { return satp >> 60; }

    std::uint64_t satp = 0;
    Privilege code = Privilege::machine;
    Privilege data = Privilege::machine; ///< Differs under mstatus.MPRV
    bool reaches_user_memory = false;    ///< mstatus.SUM
    bool reads_executable = false;       ///< mstatus.MXR

    bool operator==(const Regime&) const = default;
};

} // namespace coffer::cpu
