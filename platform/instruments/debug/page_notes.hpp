#pragma once

#include "models/cpu/hart.hpp"

namespace coffer::debug {

/// Remembers something about each page of code that a hart executes, for as long as the same program is there.
template <typename Note>
class PageNotes {
public:
    /// The program is null if the code is of none that Coffer loaded.
    using Finder = std::function<Note*(const cpu::ElfImage* program, std::uint64_t page)>;

    PageNotes(const cpu::Hart& hart, Finder find) : hart_(hart), find_(std::move(find)) {}

    Note* at_pc() {
        constexpr unsigned satp = 0x180;
        const cpu::Core& core = hart_.core();
        Key key{cpu::page_of(core.pc()), core.privilege() == cpu::Privilege::user ? core.csr(satp).value_or(0) : 0};
        for (const cpu::ElfImage* program : hart_.processor().programs)
            key.programs = key.programs * 0x10001 + program->serial();
        Entry& entry = entries_[key.page % entries_.size()];
        if (entry.key != key)
            entry = {key, find_(hart_.program_at(core.pc(), core.privilege()), key.page)};
        return entry.note;
    }

    /// Instructions begin at even addresses.
    static std::size_t place_of(std::uint64_t pc) { return pc % cpu::page_size / 2; }

private:
    struct Key {
        std::uint64_t page = 0, address_space = 0, programs = 0;
        bool operator==(const Key&) const = default;
    };
    struct Entry {
        Key key;
        Note* note = nullptr;
    };

    const cpu::Hart& hart_;
    Finder find_;
    std::array<Entry, 509> entries_;
};

} // namespace coffer::debug
