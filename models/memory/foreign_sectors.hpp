#pragma once

#include "models/kit/tag_array.hpp"
#include "models/memory/encryption_engine.hpp"
#include "models/memory/foreign.hpp"

namespace coffer::memory {

/// D-Shield-Hyb's part in the memory controller. Sectors from a drive stay in memory as its ciphertext, marked by a bit
/// for each line in the page's counter block, and are verified when they are loaded.
///
/// A table above the memory that software sees has a descriptor for each sector's frame. It is protected like any data,
/// and owes nothing to what later becomes of the block on the drive. One MAC covers a sector, so a load fetches all of
/// it, and the first write to a part of it moves the whole into the memory's own domain.
class ForeignSectors {
public:
    struct Plan {
        std::uint64_t table;
        Foreign::Opener open;
    };

    static constexpr std::uint64_t table_size_for(std::uint64_t memory) {
        return memory / Foreign::sector_size * sizeof(Foreign::Descriptor);
    }

    ForeignSectors(const kit::Device& controller, EncryptionEngine& engine, Plan plan);

    /// As the engine's. `foreign` is the transaction's extension, if it has one.
    kit::Task read(Lines lines, Foreign* foreign, Alarm& alarm, kit::Cursor& at);
    kit::Task write(Lines lines, const Foreign* foreign, Alarm& alarm, Time& durable, kit::Cursor& at);
    /// Unlike the engine's it verifies, since nothing else has. False if that fails.
    bool peek(Lines lines);

private:
    using Sector = std::array<Block, Foreign::lines_per_sector>;
    struct Volatile {
        kit::Locks pages;
        kit::TagArray buffered; ///< Sectors that have been verified
        std::vector<Sector> plaintexts;
    };

    std::uint64_t descriptor_address(std::uint64_t address) const { return plan_.table + table_size_for(address); }
    const Sector* buffered(std::uint64_t address);
    kit::Task read_descriptor(std::uint64_t sector, Foreign::Descriptor& descriptor, Alarm& alarm, kit::Cursor& at);
    kit::Task write_descriptors(Lines lines, const Foreign& foreign, Alarm& alarm, kit::Cursor& at);
    kit::Task open(std::uint64_t sector, Sector& plaintext, Alarm& alarm, kit::Cursor& at);
    kit::Task convert_partly_written(Lines lines, kit::Cursor& at);

    EncryptionEngine& engine_;
    Plan plan_;
    kit::Number buffer_sectors_;
    kit::Counter adopted_, opened_, converted_;
    kit::Powered<Volatile> live_;
};

} // namespace coffer::memory
