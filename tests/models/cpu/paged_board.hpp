#pragma once

#include "tests/models/cpu/board.hpp"

namespace coffer::test {

namespace pte {
constexpr std::uint64_t v = 1, r = 2, w = 4, x = 8, u = 16, g = 32, a = 64, d = 128;
constexpr std::uint64_t data = v | r | w | a | d, code = v | x | a;

constexpr std::uint64_t to(std::uint64_t physical, std::uint64_t flags) {
    return physical >> 2 | flags;
}
} // namespace pte

/// Runs a text in supervisor mode under Sv39, until its end or its first trap. RAM is mapped at its own address by one
/// global gigapage, and again for user mode. The text may use:
/// - `user`, a macro that goes on in user mode;
/// - `switch N`, a macro that moves to address space 0 or 1, whose ASID is N;
/// - PAGE, an address that is left for the test to map; and FRAME, RAM that is left for it to use.
/// `setup` runs first, in machine mode.
class PagedBoard : public Board {
public:
    static constexpr std::uint64_t page = 0x200000, frame = ram_base + 0x20000;
    /// From the address of RAM to where user mode sees it.
    static constexpr std::uint64_t user_offset = 1 << 30;

    /// The root tables of the two address spaces. Lower tables follow them as they are made.
    static constexpr std::uint64_t roots = ram_base + 0x80000;

    explicit PagedBoard(std::string_view text, cpu::Timing timing = {}, cpu::TlbSizes tlb_sizes = {},
                        std::string_view setup = "");

    /// Where the entry for an address is, at level 0 (4 KiB) to 2. The tables that lead there are made if need be.
    std::uint64_t entry(std::uint64_t address, unsigned level = 0, unsigned space = 0);
    void map(std::uint64_t address, std::uint64_t physical, std::uint64_t flags, unsigned level = 0,
             unsigned space = 0);
    void put(std::uint64_t physical, std::uint64_t word) { store(physical, bytes_of(word)); }

    /// Finishes, and returns the trap that cut the text short, or an empty one.
    cpu::Trap outcome(std::uint64_t slice = 1'000'000);

private:
    std::uint64_t next_table_ = roots + 2 * cpu::page_size;
};

} // namespace coffer::test
