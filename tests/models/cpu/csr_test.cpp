#include "tests/models/cpu/board.hpp"
#include "tests/support/catch.hpp"

#include <fmt/core.h>

namespace coffer::test {

TEST_CASE("a CSR keeps only the bits that it implements") {
    static constexpr std::uint64_t ones = ~std::uint64_t{0};
    const auto [name, kept] = GENERATE(table<const char*, std::uint64_t>({
        {"mstatus", 0x8000000a007e79aa},
        {"sstatus", 0x80000002000c6122},
        {"misa", 0x800000000014112d},
        {"medeleg", 0xb3ff},
        {"mideleg", 0x222},
        {"mie", 0xaaa},
        {"mip", 0x222},
        {"sie", 0}, // Nothing is delegated
        {"sip", 0},
        {"mcounteren", 0xffffffff},
        {"menvcfg", 0x8000000000000071},
        {"0x14d", ones},  // stimecmp
        {"0x350", 0xff},  // miselect
        {"0x308", 0},     // mvien
        {"0x309", 0x222}, // mvip
        {"senvcfg", 0x71},
        {"sepc", ones - 1},
        {"satp", 0},
        {"mtvec", 0}, // The mode is reserved
        {"mepc", ones - 1},
        {"mscratch", ones},
        {"mcountinhibit", 5},
        {"mcycle", ones},
        {"minstret", ones},
        {"mhpmcounter31", 0},
        {"mhpmevent3", 0},
        {"pmpcfg0", 0x9f9f9f9f9f9f9f9f},
        {"pmpcfg4", 0},
        {"pmpaddr15", 0x3ffffffffffc00},
        {"pmpaddr16", 0},
        {"tselect", 0},
        {"tdata1", 0},
        {"pmpaddr63", 0},
    }));
    INFO(name);
    Board board(fmt::format("li a0, -1; csrw {0}, a0; csrr a0, {0}; wfi", name));
    board.finish();
    CHECK(board.core.reg(a0) == kept);
}

TEST_CASE("the CSRs of absent modes and extensions do not exist") {
    Board board("csrr a0, " + GENERATE(as<std::string>(), "0x600", "0x15d", "0x008", "0x3a1", "0xb01", "0xc80"));
    CHECK(board.core.run(100) == cpu::Stop::lockup);
    CHECK(board.core.last_trap().cause == cpu::Cause::illegal_instruction);
}

TEST_CASE("mhartid and time come from outside the core") {
    Board board("csrr a0, mhartid; rdtime a1; wfi");
    cpu::Core third(board, 3, {});
    third.reset(ram_base);
    REQUIRE(third.run(100) == cpu::Stop::wait);
    CHECK(third.reg(a0) == 3);
    CHECK(third.reg(a1) == board.time());
}

TEST_CASE("the guest's counters start again at a reset, and the core's own do not") {
    Board board("mul a0, a0, a0; rdcycle a0; rdinstret a1; csrwi mcycle, 0; csrwi minstret, 0; wfi", {.multiply = 4});
    for (unsigned boots = 1; boots <= 2; ++boots) {
        board.core.reset(ram_base);
        board.core.stall(100);
        board.finish();
        CHECK(board.core.reg(a0) == 105);
        CHECK(board.core.reg(a1) == 2);
        CHECK(board.core.cycles() == 110 * boots);
        CHECK(board.core.instructions() == 6 * boots);
    }
}

TEST_CASE("mcountinhibit stops each counter on its own") {
    Board board(R"(
        csrwi mcountinhibit, 1; nop; nop; rdcycle a0; rdinstret a1
        csrwi mcountinhibit, 4; nop; nop; rdcycle a2; rdinstret a3; wfi)");
    board.finish();
    CHECK(board.core.reg(a0) == 1);
    CHECK(board.core.reg(a1) == 4);
    CHECK(board.core.reg(a2) == 3);
    CHECK(board.core.reg(a3) == 6);
}

} // namespace coffer::test
