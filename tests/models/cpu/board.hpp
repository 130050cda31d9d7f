#pragma once

#include "models/cpu/core.hpp"
#include "models/cpu/elf_image.hpp"
#include "tests/support/scratch.hpp"

#include <functional>
#include <string>
#include <vector>

namespace coffer::test {

// Where QEMU's `virt` board has them.
constexpr std::uint64_t finisher_address = 0x100000;
constexpr std::uint64_t msip_address = 0x2000000;
constexpr std::uint64_t uart_address = 0x10000000;
constexpr std::uint64_t ram_base = 0x80000000;

enum Register : unsigned { ra = 1, a0 = 10, a1, a2, a3, a4, a5, a6, a7 };

namespace pmp {
constexpr std::uint64_t r = 1, w = 2, x = 4, by_top = 0x08, by_napot = 0x18, locked = 0x80;

constexpr std::uint64_t napot(std::uint64_t first, std::uint64_t size) {
    return (first + size / 2 - 1) / 4;
}
} // namespace pmp

/// Assembly text, linked to run from the start of RAM. Nothing is compressed unless the text asks for it. It may use
/// the constants UART, MSIP and FINISHER, and DATA, which is RAM that holds no code. The macro `open_memory` makes the
/// last PMP entry allow everything.
class Program {
public:
    static constexpr std::uint64_t data = ram_base + 0x10000;

    explicit Program(std::string_view text, const std::vector<std::string>& options = {});

    const std::filesystem::path& path() const { return path_; }

    /// Runs it on QEMU until it writes to the finisher.
    std::string console_on_qemu() const;

private:
    Scratch scratch_;
    std::filesystem::path path_ = scratch_ / "program.elf";
};

/// How a core gets at RAM.
enum class Reach {
    all_of_ram,
    small_grants, ///< Of 64 bytes
    lent_lines,   ///< From a cache of four lines, which takes three cycles to fill one
    calls,
};

/// A core with RAM and a few device registers, and a program loaded. As a rule it translates each block at once, and so
/// also uses the interpreter for all that translated code leaves to it.
class Board : public cpu::Environment {
public:
    explicit Board(const Program& program, cpu::Timing timing = {}, std::size_t ram_size = 1 << 20,
                   cpu::TlbSizes tlb_sizes = {}, std::uint8_t translate_after = 1);
    explicit Board(std::string_view text, cpu::Timing timing = {}) : Board(Program(text), timing) {}

    std::uint64_t label(std::string_view name) const { return image.symbol(name).value(); }
    std::uint64_t word_at(std::uint64_t address);

    void set_reach(Reach reach);

    /// Runs the core until the program reaches a WFI, which is how these programs end.
    void finish(std::uint64_t slice = 1'000'000);

    bool load(std::uint64_t address, ByteSpan bytes) override;
    bool store(std::uint64_t address, ByteView bytes) override;
    std::optional<cpu::DirectRange> direct(std::uint64_t address) override;
    cpu::Loan borrow(std::uint64_t address, std::size_t size, bool writing) noexcept override;
    std::uint64_t time() override { return 1234; }

    const cpu::ElfImage image;
    std::vector<std::uint8_t> ram;
    cpu::Core core;
    std::string console;

    /// The size of the aligned ranges in which RAM is granted, or zero to refuse it.
    std::uint64_t grant_size = ram.size();
    bool grant_writes = true;
    unsigned requests = 0;
    /// Called at the start of each load or store.
    std::function<void(std::uint64_t address)> on_access = [](std::uint64_t) {};

private:
    bool in_ram(std::uint64_t address) const { return address - ram_base < ram.size(); }

    std::vector<std::uint64_t> lent_; ///< The oldest first; empty if no lines are lent
};

} // namespace coffer::test
