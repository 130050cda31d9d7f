#pragma once

#include "models/kit/medium.hpp"
#include "models/memory/layout.hpp"

namespace coffer::memory {

/// The lines whose last write was refused. What memory holds for them is stale but may well verify, and software may
/// have been told that the write was durable; so they are listed on the chip, for good. When the list is full, every
/// line counts as lost.
class LostLines {
public:
    explicit LostLines(const kit::Device& owner) : saved_(owner, "lost", {1, sizeof(Table)}, kit::Trust::on_chip) {}

    bool contains(std::uint64_t line) const {
        if (saved_.find(0).empty())
            return false;
        Table table = load();
        const Entry* entry = entry_for(table, line);
        return table.overflowed != 0 || (entry != nullptr && (entry->lines & bit_of(line)) != 0);
    }

    /// Only through kit::Power.
    void mark(std::uint64_t line, bool lost) {
        Table table = load();
        if (Entry* entry = entry_for(table, line))
            *entry = {page_of(line), lost ? entry->lines | bit_of(line) : entry->lines & ~bit_of(line)};
        else
            table.overflowed |= lost;
        saved_.write(0, bytes_of(table));
    }

private:
    struct Entry {
        std::uint64_t page, lines;
    };
    struct Table {
        std::array<Entry, 255> entries;
        std::uint64_t overflowed;
    };

    static std::uint64_t bit_of(std::uint64_t line) { return std::uint64_t{1} << index_of(line); }

    /// The page's own, or else one that is free.
    static Entry* entry_for(Table& table, std::uint64_t line) {
        Entry* free = nullptr;
        for (Entry& entry : table.entries) {
            if (entry.lines == 0)
                free = &entry;
            else if (entry.page == page_of(line))
                return &entry;
        }
        return free;
    }

    Table load() const {
        Table table;
        saved_.read(0, bytes_of(table));
        return table;
    }

    kit::Medium saved_;
};

} // namespace coffer::memory
