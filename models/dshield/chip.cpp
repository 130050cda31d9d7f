#include "models/dshield/chip.hpp"

namespace coffer::dshield {
namespace {

constexpr std::uint32_t nvram_chunk = 4096;

} // namespace

Chip::Chip(const sc_core::sc_module_name& name, kit::Context& context)
    : Device(name, context), registers_at_rest(*this, "registers", {1, sizeof(Kept)}, kit::Trust::on_chip),
      nvram(*this, "nvram", {BOARD_MAX_DRIVES * nvram_per_drive / nvram_chunk, nvram_chunk}, kit::Trust::board) {}

void Chip::load_registers() {
    registers_at_rest.read(0, bytes_of(*kept_));
    if (registers_at_rest.find(0).empty())
        context().random.fill(kept_->secret);
}

void Chip::save_registers() {
    registers_at_rest.write(0, bytes_of(*kept_));
}

Region Chip::region_at_rest(unsigned drive) const {
    Kept saved;
    registers_at_rest.read(0, bytes_of(saved));
    return saved.regions.at(drive);
}

/// Keys are derived by their number, so what Hyb left in memory stays readable after the drive is formatted.
const VolumeCipher& Chip::cipher(std::uint64_t key) {
    std::shared_ptr<VolumeCipher>& known = (*ciphers_)[key];
    if (!known)
        known = std::make_shared<VolumeCipher>(crypto::Mac(kept_->secret), key);
    return *known;
}

std::string Chip::describe(unsigned drive, std::uint64_t sector) {
    const std::uint64_t stride = region(drive).stride();
    return fmt::format("block {} of namespace {}", sector % stride, sector / stride + 1);
}

} // namespace coffer::dshield
