#pragma once

#include "models/cpu/elf_image.hpp"
#include "models/cpu/memory_port.hpp"
#include "platform/support/shared_memory.hpp"

#include <atomic>
#include <set>

namespace coffer::debug {

/// Which instructions of which programs have run, in memory that is shared with all the processes that are forked
/// later. It takes no lock, as any of those may be killed at any time.
class ExecutedCode {
public:
    /// For each even address of a page, whether an instruction that begins there has run.
    using Marks = std::array<std::atomic<bool>, cpu::page_size / 2>;
    static constexpr std::size_t most_pages = 8192;

    /// A file, as it was when it ran.
    struct Program {
        std::string path;
        std::uint32_t checksum;

        static Program of(const cpu::ElfImage& image);
        auto operator<=>(const Program&) const = default;
    };

    ExecutedCode();

    /// Null if there is no room for another page.
    Marks* claim(const Program& program, std::uint64_t page);
    bool has_overflowed() const;

    std::set<Program> programs() const;
    bool has_run(const Program& program, std::uint64_t address) const;

private:
    struct Shared;

    /// The place that has the key, or else the vacant one where it belongs.
    std::optional<std::size_t> search(std::uint64_t key) const;

    support::SharedMemory<Shared> shared_;
};

} // namespace coffer::debug
