#pragma once

#include "models/cpu/probe.hpp"

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

struct Dwarf;
struct Dwarf_CFI_s;
struct Elf;

namespace coffer::debug {

/// What an ELF file's DWARF says. A file that has none, or that is gone, simply has no answers.
class DebugInfo {
public:
    struct Line {
        std::string file; ///< Empty if unknown. Coffer's own are relative: see source_files.hpp.
        int number = 0;
    };
    struct Place {
        std::string function; ///< Empty if unknown
        Line line;
    };
    struct Statement {
        std::uint64_t address;
        Line line;
    };
    using WordReader = std::function<std::optional<std::uint64_t>(std::uint64_t address)>;

    explicit DebugInfo(const std::filesystem::path& path);
    ~DebugInfo();
    DebugInfo(const DebugInfo&) = delete;
    DebugInfo& operator=(const DebugInfo&) = delete;

    /// The function that holds an address, and then each that it was inlined into. There is always one.
    std::vector<Place> places_at(std::uint64_t address) const;

    /// Where each statement begins: the addresses at which a debugger would break for its line.
    std::vector<Statement> statements() const;

    /// The registers that the function at `address` would return with, and its return address as the pc. Nothing if
    /// the call frame information does not say, or the stack cannot be read.
    std::optional<cpu::Snapshot> unwind(std::uint64_t address, const cpu::Snapshot& frame,
                                        const WordReader& read) const;

private:
    int descriptor_;
    Elf* elf_;
    Dwarf* dwarf_;
    Dwarf_CFI_s* eh_frame_;
};

} // namespace coffer::debug
