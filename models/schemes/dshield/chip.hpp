#pragma once

#include "models/crypto/cache_counts.hpp"
#include "models/kit/medium.hpp"
#include "models/kit/replacement.hpp"
#include "models/schemes/dshield/observer.hpp"
#include "models/schemes/dshield/region.hpp"
#include "models/schemes/dshield/status.hpp"
#include "models/secure_memory/timed_units.hpp"

namespace coffer::dshield {

/// What all parts of the engine share: its parameters and statistics, the region table, the keys, and the memory
/// controller's cryptographic units.
class Chip : public kit::Device {
public:
    /// The region table has room for so many.
    static constexpr unsigned most_drives = 4;

    const kit::ReplacementScheme replacement;
    kit::Flag hybrid{
        *this, "hybrid", false,
        "D-Shield-Hyb: leaves sectors in RAM as the drive's ciphertext, and verifies them when they are loaded"};
    kit::Delay latency{
        *this, "latency", 10ns, {0ns, 10us}, "Time for a command or a DMA transfer to pass through the engine"};
    kit::Param<Bytes> cmac_cache{*this, "cmac_cache.size", 256_KiB, caches,
                                 "Capacity of the on-chip cache of fused blocks, which is 8-way and write-back"};
    kit::Param<Bytes> tree_cache{
        *this, "tree_cache.size", 256_KiB, caches,
        "Capacity of the on-chip cache of the drives' tree nodes, which is 8-way and write-back"};
    kit::Param<Bytes> fused_cache{*this,
                                  "fused_cache.size",
                                  0_B,
                                  {0_B, 16_GiB},
                                  "Capacity of D-Shield-Pro's direct-mapped cache of fused blocks in RAM; 0 for none"};
    kit::Number buffer_sectors{
        *this,
        "block_buffer.sectors",
        64,
        {0, 4096},
        "Sectors read from a drive that the logic-block buffer can hold until their fused blocks arrive"};
    kit::Number write_backs{
        *this, "write_backs", 32, {1, 256}, "Evicted metadata blocks that may wait to be written back to each drive"};
    kit::Number versions{
        *this,
        "versions",
        4096,
        {1, 65536},
        "Unflushed sector versions that each drive's version table holds, and as many again that are in doubt"};

    kit::Counter commands{*this, "commands", "count", "Read and write commands that the engine served for the host"};
    kit::Counter commands_missed{*this, "commands_missed", "count",
                                 "Reads and writes by the host that needed a fused block which was not on the chip"};
    kit::Counter sectors{*this, "sectors", "sectors", "Sectors that the host's read and write commands covered"};
    crypto::CacheCounts cmac_counts{*this, "cmac_cache", "the on-chip cache of fused blocks"};
    crypto::CacheCounts tree_counts{*this, "tree_cache", "the cache of the drives' tree nodes"};
    crypto::CacheCounts fused_counts{*this, "fused_cache", "the cache of fused blocks in RAM"};
    kit::Counter data_commands{*this, "data.commands", "count",
                               "Commands that the engine sent to the drives to read or write data"};
    kit::Counter metadata_reads{
        *this, "metadata.reads", "count",
        "Metadata commands that the engine sent to read fused blocks and tree nodes, one sector each"};
    kit::Counter metadata_writes{
        *this, "metadata.writes", "count",
        "Metadata commands that the engine sent to write fused blocks and tree nodes, one sector each"};
    kit::Counter passed_through{*this, "passed_through", "sectors",
                                "Unchanged sectors written back to a drive as the ciphertext that was read from it"};
    kit::Counter settled{*this, "settled", "sectors",
                         "Sectors whose version was in doubt, and was settled by reading them from the drive"};
    kit::Counter denied{*this, "denied", "count",
                        "DMA accesses by a drive that the engine denied, as no command called for them"};

    kit::Probe cipher_probe{*this, "cipher"}, metadata_probe{*this, "metadata"}, drive_probe{*this, "to_drive"};

    /// Set before the simulation starts.
    memory::CryptoUnits* units = nullptr;
    Extent ram{}; ///< The addresses of the host's RAM
    Observer* observer = &nobody_;

    Region& region(unsigned drive) { return kept_->regions.at(drive); }
    const VolumeCipher& cipher(std::uint64_t key);
    /// No key number and no major counter is ever given out twice.
    std::uint64_t new_key() { return ++kept_->keys; }
    std::uint64_t new_major() { return ++kept_->majors; }

    /// A check of what a drive holds has failed, of the sectors from this one on if it is given.
    void alarm(unsigned drive, Status& status, std::string_view reason, std::uint64_t sector = Status::no_sector) {
        raise("flash", drive, status, reason, sector);
    }
    /// What was saved in the NVRAM for a drive has not come back.
    void alarm_for_dump(unsigned drive, Status& status) {
        raise(reserve.medium, drive, status, "the metadata that were saved at a power cut do not match their MAC",
              Status::no_sector);
    }
    /// "block 16 of namespace 1"
    std::string describe(unsigned drive, std::uint64_t sector);

    /// Takes room in the logic-block buffer if there is any.
    bool reserve_buffer(std::uint64_t count) {
        const bool fits = *buffered_ + count <= *buffer_sectors;
        *buffered_ += fits ? count : 0;
        return fits;
    }
    void release_buffer(std::uint64_t count) { *buffered_ -= count; }

    /// How long the host's memory last took over each sector that was written to it.
    kit::Powered<Time> host_write_time{power()};

    /// Its non-volatile registers, and the board's NVRAM.
    kit::Medium registers_at_rest, nvram;
    /// A shortfall is the share of each drive's dump that is saved. The registers go first.
    kit::EnergyReserve reserve{"dshield", "nvram"};

protected:
    static constexpr std::uint64_t nvram_per_drive = (64_MiB).count;

    Chip(const sc_core::sc_module_name& name, kit::Context& context,
         const kit::Named<kit::ReplacementScheme>& replacements);

    /// The registers are loaded at power-on, and saved with hold-up energy at a power cut.
    void load_registers();
    void save_registers();
    Region region_at_rest(unsigned drive) const;

private:
    static constexpr kit::Range<Bytes> caches{1_KiB, 16_MiB};

    struct Kept {
        crypto::Key secret{};
        std::uint64_t keys = 0, majors = 0;
        std::array<Region, most_drives> regions;
    };

    void raise(std::string_view medium, unsigned drive, Status& status, std::string_view reason, std::uint64_t sector);

    Observer nobody_;
    kit::HeldUp<Kept> kept_{power()};
    kit::HeldUp<std::map<std::uint64_t, std::shared_ptr<VolumeCipher>>> ciphers_{power()};
    kit::Powered<std::uint64_t> buffered_{power()};
};

} // namespace coffer::dshield
