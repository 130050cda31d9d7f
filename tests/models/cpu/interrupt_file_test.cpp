// The CSRs of the Advanced Interrupt Architecture, and of Sstc. The assembler is given their numbers.
#include "tests/models/cpu/board.hpp"
#include "tests/support/catch.hpp"

#include <fmt/core.h>

namespace coffer::test {
namespace {

using cpu::Privilege;

const std::string names = R"(
    .equ SISELECT, 0x150; .equ SIREG, 0x151; .equ STOPEI, 0x15c; .equ STOPI, 0xdb0; .equ STIMECMP, 0x14d
    .equ MISELECT, 0x350; .equ MIREG, 0x351; .equ MTOPEI, 0x35c; .equ MTOPI, 0xfb0
    .macro put select, register, index, value
        li t0, \index; csrw \select, t0; li t0, \value; csrw \register, t0
    .endm
)";

TEST_CASE("an interrupt file gives its enabled identities lowest first, and a write claims each") {
    Board board(names + R"(
        put SISELECT, SIREG, 0xc0, -1; put SISELECT, SIREG, 0xc6, -1
        csrrw a0, STOPEI, zero; csrrw a1, STOPEI, zero; csrr a2, STOPEI; csrrw a3, STOPEI, zero; csrr a4, STOPEI
        li t0, 0x82; csrw SISELECT, t0; csrr a5, SIREG; csrr a6, MTOPEI; wfi)");
    for (const std::uint32_t identity : {255, 0, 256, 70, 9, 3})
        board.core.receive_message(Privilege::supervisor, identity);
    board.finish();
    CHECK(board.core.reg(a0) == 0x30003);
    CHECK(board.core.reg(a1) == 0x90009);
    CHECK((board.core.reg(a2) == 0xff00ff && board.core.reg(a3) == 0xff00ff));
    CHECK(board.core.reg(a4) == 0);
    CHECK(board.core.reg(a5) == 1 << 6); // 70 is still pending, as it was never enabled.
    CHECK(board.core.reg(a6) == 0);
}

TEST_CASE("a message interrupts only with delivery on, and below the threshold") {
    const auto [delivery, threshold, interrupts] =
        GENERATE(table<int, int, bool>({{1, 0, true}, {0, 0, false}, {1, 5, false}, {1, 6, true}}));
    Board board(names + fmt::format(R"(
        put MISELECT, MIREG, 0xc0, 0x20; put MISELECT, MIREG, 0x70, {}; put MISELECT, MIREG, 0x72, {}
        li t0, 0x800; csrw mie, t0; csrr a0, mip; csrr a1, MTOPI; csrr a2, STOPI; csrw mie, zero; wfi)",
                                    delivery, threshold));
    board.core.receive_message(Privilege::machine, 5);
    board.finish();
    CHECK(board.core.reg(a0) == (interrupts ? 0x800 : 0));
    CHECK(board.core.reg(a1) == (interrupts ? 11 << 16 | 1 : 0));
    CHECK(board.core.reg(a2) == 0);
}

TEST_CASE("an indirect register that does not exist is an illegal instruction") {
    Board board(names +
                fmt::format("li t0, {}; csrw MISELECT, t0; csrr a0, MIREG", GENERATE(0, 0x31, 0x40, 0x81, 0xff)));
    CHECK(board.core.run(100) == cpu::Stop::lockup);
    CHECK(board.core.last_trap().cause == cpu::Cause::illegal_instruction);
}

TEST_CASE("the supervisor may use stimecmp only if machine mode has enabled it and the time") {
    const auto [enabled, counters] = GENERATE(table<int, int>({{1, 2}, {0, 2}, {1, 5}}));
    Board board(names + fmt::format(R"(
        open_memory; li t0, {} << 63; csrw menvcfg, t0; csrwi mcounteren, {}
        li t0, 0x800; csrw mstatus, t0; la t0, 1f; csrw mepc, t0; mret
    1:  csrw STIMECMP, zero; ebreak)",
                                    enabled, counters));
    CHECK(board.core.run(100) == cpu::Stop::lockup);
    CHECK(board.core.last_trap().cause ==
          (enabled == 1 && counters == 2 ? cpu::Cause::breakpoint : cpu::Cause::illegal_instruction));
}

} // namespace
} // namespace coffer::test
