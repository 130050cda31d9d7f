#pragma once

#include "models/cpu/hart.hpp"
#include "models/crypto/signature.hpp"
#include "models/kit/medium.hpp"
#include "models/ssd/job_engine.hpp"

namespace coffer::ssd {

/// The serial flash that holds an update of the firmware, and the boot ROM that judges it. An update is an ELF file,
/// followed by its Ed25519 signature if the drive has a public key. The ROM checks it again at each power-on, and loads
/// the factory's firmware if it fails.
class BootFlash : public JobEngine<ssd_boot_job> {
public:
    /// An update must fit in `memory`.
    BootFlash(const sc_core::sc_module_name& name, kit::Context& context, SystemControl& system,
              cpu::MemoryRange memory);

    kit::Delay write_time{
        *this, "write_time", 4ms, {1us, 1s}, "Time to write 4 KiB of a firmware update to the boot flash"};

    /// What to load at this power-on.
    const cpu::ElfImage& choose(const cpu::ElfImage& factory);
    /// As a programmer on the chip's pins would.
    void forget_update() { selector_.clear(); }

private:
    using Revision = std::array<char, 8>;
    struct Selector {
        std::uint32_t length; ///< Of the update; zero if there is none
        std::uint32_t checksum;
        std::uint16_t bank;
        std::uint16_t loads_update;
        Revision revision;
    };

    kit::Task carry_out(Work& work) override;
    kit::Task download(Work& work);
    Selector selector() const;
    std::vector<std::uint8_t> contents(unsigned bank, std::uint32_t length) const;
    /// Empty if it is refused, and then `status` says why.
    std::optional<cpu::ElfImage> judge(ByteView update, ssd_job_status& status) const;
    /// Null if the update is damaged or refused.
    const cpu::ElfImage* load(const Selector& chosen);
    static Revision revision_of(const cpu::ElfImage& image);

    const cpu::MemoryRange memory_;
    const std::optional<crypto::PublicKey> public_key_;
    kit::Medium banks_{
        *this, "banks", {2 * SSD_BOOT_BANK_SIZE / SSD_PAGE_SIZE, SSD_PAGE_SIZE, 0xff}, kit::Trust::drive};
    kit::Medium selector_{*this, "selector", {1, sizeof(Selector)}, kit::Trust::drive};
    std::map<std::vector<std::uint8_t>, cpu::ElfImage> loaded_; ///< Debuggers and profiles go on pointing at them
    std::uint32_t running_ = SSD_FACTORY_SLOT;
    Revision factory_revision_{};
};

} // namespace coffer::ssd
