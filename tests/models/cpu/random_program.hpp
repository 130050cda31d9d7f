#pragma once

#include "models/kit/units.hpp"

#include <cstdint>
#include <string>
#include <vector>

namespace coffer::test {

/// A seeded stream of probes: each is one random instruction, after whatever gives it operands and a place to land.
///
/// The program runs the stream twice, so that decoded code is run both cold and chained, and keeps a record of each
/// probe. Then it prints the records, its registers and its data on the UART, writes to the finisher and waits.
struct RandomProgram {
    struct Record {
        std::uint64_t result;
        std::uint64_t mark; ///< mepc after a trap, and otherwise the way that a branch went
        std::uint64_t cause;
        std::uint64_t trap_value;
        std::uint64_t status, fcsr; ///< After an instruction of F or D

        bool operator==(const Record&) const = default;
    };

    static constexpr std::size_t passes = 2;
    static constexpr std::size_t ram_size = 16 << 20;

    explicit RandomProgram(std::uint64_t seed);

    /// Those of every pass, out of what the program printed.
    std::vector<Record> records(std::string_view console) const;

    std::vector<std::uint32_t> probes;
    std::string text;
};

} // namespace coffer::test
