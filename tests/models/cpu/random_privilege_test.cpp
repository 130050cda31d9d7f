// Seeded probes of the privileged architecture. Each sets up modes, delegation and page tables at random, runs one
// instruction, and prints the state in which it comes back to machine mode.

#include "models/kit/random.hpp"
#include "tests/models/cpu/paged_board.hpp"

#include <catch2/catch.hpp>
#include <fmt/core.h>

#include <cstring>
#include <set>

namespace coffer::test {
namespace {

using namespace pte;

/// s1 holds mstatus, s2 to s5 the entries at `places`, and s6 the supervisor's bits of mip.
constexpr auto shown = std::to_array<std::string_view>(
    {"mcause", "scause", "mepc", "sepc", "mtval", "stval", "sstatus", "s6", "mie", "a0", "s1", "s2", "s3", "s4", "s5"});

/// The probes' address lies in the second page of a gigapage, so that a leaf of any size can lead to `frames`.
constexpr std::uint64_t frames = ram_base + 0x1000, tables = ram_base + 0x3000, nowhere = 0x100000000;
constexpr std::uint64_t probed = 0xffffffc000001000;
constexpr std::array<std::uint64_t, 4> places{tables + 8 * 256, tables + 0x1000, tables + 0x2008, tables + 0x2010};

/// QEMU 7.2 reports an AMO that may not read as a load, and leaves mtval zero for an EBREAK, so neither is here.
constexpr auto instructions = std::to_array<std::string_view>({
    "ld a0, 8(a1)",
    "sd a2, 8(a1)",
    "lr.d a0, (a1)",
    "jr a1",
    "ld a0, (a3)",
    "sd a2, (a3)",
    "ld a0, 8(a1)",
    "sd a2, 8(a1)",
    "jr a1",
    "mret",
    "sret",
    "sfence.vma a1",
    "csrr a0, satp",
    "csrr a0, mscratch",
    "csrrw a0, sie, a2",
    "csrrw a0, sip, a2",
    "csrrc a0, sstatus, a2",
    "rdcycle zero",
    "rdinstret zero",
});

class Writer {
public:
    explicit Writer(std::uint64_t seed) : random_(seed) {
        // RAM is mapped at its own address for the supervisor, and a gigabyte further on for the user.
        text = fmt::format(R"(
                la t0, machine; csrw mtvec, t0; la t0, supervisor; csrw stvec, t0; j probes
                .org 0x1000; ecall; .org 0x2000; .8byte -1
                .org 0x3010; .8byte {}, {}; .org 0x6000
            supervisor:
                ecall
            print:
                li t1, UART; .rept 8; sb t0, (t1); srli t0, t0, 8; .endr; ret
            machine:
                li t0, 1 << 17; csrrc s1, mstatus, t0; csrr s6, mip; andi s6, s6, 0x222
            )",
                           to(ram_base, data | x), to(ram_base, data | x | u));
        for (std::size_t index = 0; index < places.size(); ++index)
            text += fmt::format("li t0, {}; ld s{}, (t0)\n", places[index], 2 + index);
        for (const std::string_view name : shown)
            text += fmt::format("{} t0, {}; jal print\n", name.size() == 2 ? "mv" : "csrr", name);
        text += "jr s0\nprobes:\n";
    }

    /// Returns its text.
    std::string probe() {
        constexpr std::array<std::uint64_t, 5> modes{0, 0, 1, 1, 3};
        constexpr std::uint64_t status_bits = 0x7c01a2, mprv = 1 << 17;
        const std::uint64_t mode = modes[random_.below(modes.size())];
        const bool paged = !one_in(8);
        const std::uint64_t code_offset = paged && mode == 0 ? PagedBoard::user_offset : 0;
        const std::uint64_t address = probed ^ (one_in(20) ? std::uint64_t{1} << (39 + random_.below(25)) : 0);

        // Otherwise the last probe's translations are used again, with other privileges.
        std::string code = one_in(2) ? remap() : "";
        const auto set = [&](std::string_view name, std::uint64_t value) {
            code += fmt::format("li t0, {:#x}; csrw {}, t0\n", value, name);
        };
        set("mstatus", 0); // Empties the TLB of QEMU 7.2, which would execute a user's page that was read under SUM
        set("mstatus", (random_.next() & status_bits) | mode << 11);
        set("satp", paged ? std::uint64_t{8} << 60 | tables >> 12 : 0);
        set("medeleg", random_.next() & 0xb1ff); // Not the supervisor's ECALL, which ends a probe
        set("mideleg", random_.next() & 0x222);
        set("mie", random_.next() & 0xa2a); // Not the timer, which QEMU leaves pending
        set("mip", one_in(6) ? 2U << 4 * random_.below(3) : 0);
        set("mcounteren", random_.below(8));
        set("scounteren", random_.below(8));
        code += fmt::format("li a0, 0; li a1, {:#x}; li a2, {:#x}; li a3, {}; add a3, a3, a1; li a4, {:#x}\n",
                            paged ? address : frames, random_.next() & 0xc0322, leads_nowhere_ ? 16 : 4092,
                            mprv | random_.below(2) << 11);
        code += fmt::format("la s0, 2f; la t0, supervisor; csrw sepc, t0; la t0, 1f + {}; csrw mepc, t0; mret\n1: ",
                            code_offset);
        const std::string_view instruction = instructions[random_.below(instructions.size())];
        if (mode == 3) // QEMU 7.2 leaves MPRV set on a return to a lower mode.
            code += instruction.ends_with("ret") ? "la t0, supervisor; csrw mepc, t0; " : "csrs mstatus, a4; ";
        code += fmt::format("{}; ecall\n2:\n", instruction);
        text += code;
        return code;
    }

    std::string text;

private:
    bool one_in(unsigned count) { return random_.below(count) == 0; }

    /// Mostly well formed.
    std::uint64_t leaf(std::uint64_t physical) {
        const std::uint64_t target = one_in(8) ? nowhere : physical;
        leads_nowhere_ |= target == nowhere;
        const std::uint64_t reserved = one_in(24) ? std::uint64_t{1} << (54 + random_.below(10)) : 0;
        return to(target, (random_.next() & 0x3ff) | (one_in(12) ? 0 : v) | (one_in(3) ? x : r | (one_in(2) ? w : 0)) |
                              reserved);
    }

    std::string remap() {
        leads_nowhere_ = false;
        const auto upper = [&](std::uint64_t table) {
            if (one_in(4))
                return leaf(one_in(6) ? frames : ram_base);
            return to(table, v | (one_in(16) ? u << random_.below(4) : 0));
        };
        const std::array entries{upper(tables + 0x1000), upper(tables + 0x2000), leaf(frames), leaf(frames + 0x1000)};
        std::string code;
        for (std::size_t index = 0; index < places.size(); ++index)
            code += fmt::format("li t0, {:#x}; li t1, {:#x}; sd t1, (t0)\n", places[index], entries[index]);
        return code + "sfence.vma\n";
    }

    kit::Random random_;
    bool leads_nowhere_ = false; ///< Then no access crosses a page, as QEMU would round the address of its fault down
};

std::uint64_t word_of(const std::string& console, std::size_t index) {
    std::uint64_t word = 0;
    std::memcpy(&word, &console[index * sizeof word], sizeof word);
    return word;
}

} // namespace

TEST_CASE("random modes, delegations and page tables give the same traps and marks as on QEMU") {
    Writer writer(1);
    std::vector<std::string> probes;
    while (probes.size() < 3000)
        probes.push_back(writer.probe());
    const Program program(writer.text + "csrw mie, zero; li a0, FINISHER; li a1, 0x5555; sw a1, (a0); 1: wfi; j 1b");
    const std::string reference = program.console_on_qemu();
    REQUIRE(reference.size() == probes.size() * shown.size() * sizeof(std::uint64_t));

    std::array<std::set<std::uint64_t>, 2> causes;
    for (const std::uint64_t grant_size : {1 << 20, 64, 0}) {
        Board board(program, {}, 2 << 20);
        board.grant_size = grant_size;
        board.finish();
        REQUIRE(board.console.size() == reference.size());
        for (std::size_t index = 0; index < probes.size() * shown.size(); ++index) {
            const std::uint64_t ours = word_of(board.console, index), theirs = word_of(reference, index);
            if (ours != theirs)
                FAIL(fmt::format("{} is {:#x}, and {:#x} on QEMU, after\n{}", shown[index % shown.size()], ours, theirs,
                                 probes[index / shown.size()]));
            if (index % shown.size() < causes.size())
                causes[index % shown.size()].insert(ours);
        }
    }
    constexpr std::uint64_t interrupt = cpu::interrupt_flag;
    CHECK(causes[0] ==
          std::set<std::uint64_t>{1, 2, 5, 7, 8, 9, 11, 12, 13, 15, interrupt | 1, interrupt | 5, interrupt | 9});
    causes[1].erase(0); // Until the first delegated trap
    CHECK(causes[1] == std::set<std::uint64_t>{1, 2, 5, 7, 8, 12, 13, 15, interrupt | 1, interrupt | 5, interrupt | 9});
}

} // namespace coffer::test
