#include "tests/models/cpu/paged_board.hpp"

#include <fmt/core.h>

namespace coffer::test {

PagedBoard::PagedBoard(std::string_view text, cpu::Timing timing, cpu::TlbSizes tlb_sizes, std::string_view setup)
    : Board(Program(fmt::format(R"(
            .equ PAGE, {}; .equ FRAME, {}
            .macro user; la t0, 9f + {}; csrw sepc, t0; li t0, 0x100; csrc sstatus, t0; sret; 9:; .endm
            .macro switch space; li t0, (8 << 60) + (\space << 44) + ({} >> 12) + \space; csrw satp, t0; .endm
            open_memory; {}
            la t0, 1f; csrw mtvec, t0; la t0, 2f; csrw mepc, t0
            li t0, -1; csrw menvcfg, t0; csrw mcounteren, t0; li t0, 0x800; csrw mstatus, t0; switch 0; mret
        1:  wfi
        2:  {}
            ebreak)",
                                page, frame, user_offset, roots, setup, text)),
            timing, 1 << 20, tlb_sizes) {
    for (const unsigned space : {0, 1}) {
        map(ram_base, ram_base, pte::data | pte::x | pte::g, 2, space);
        map(ram_base + user_offset, ram_base, pte::data | pte::x | pte::g | pte::u, 2, space);
    }
}

std::uint64_t PagedBoard::entry(std::uint64_t address, unsigned level, unsigned space) {
    const std::uint64_t index = address >> (12 + 9 * level) & 511;
    if (level == 2)
        return roots + space * cpu::page_size + 8 * index;
    const std::uint64_t parent = entry(address, level + 1, space);
    if (word_at(parent) == 0) {
        put(parent, pte::to(next_table_, pte::v));
        next_table_ += cpu::page_size;
    }
    return (word_at(parent) >> 10 << 12) + 8 * index;
}

void PagedBoard::map(std::uint64_t address, std::uint64_t physical, std::uint64_t flags, unsigned level,
                     unsigned space) {
    put(entry(address, level, space), pte::to(physical, flags));
}

cpu::Trap PagedBoard::outcome(std::uint64_t slice) {
    finish(slice);
    return core.last_trap().cause == cpu::Cause::breakpoint ? cpu::Trap{} : core.last_trap();
}

} // namespace coffer::test
