#include "platform/bench/power/loss_report.hpp"

#include "platform/inspect/drive_report.hpp"

namespace coffer::bench {

LossReport::LossReport(Bench& bench) : bench_(bench) {
    bench.agent.monitor.trail = &trail_;
    for (unsigned index = 0; ssd::Drive & drive : bench.machine.drives)
        drive.flash.programmed = [this, index = index++](std::uint32_t page, const ssd::NandPage& content) {
            spare fields;
            std::memcpy(&fields, content.spare.data(), sizeof fields);
            trail_.programmed(index, fields.logical, page);
        };
}

LossReport::~LossReport() {
    bench_.agent.monitor.trail = nullptr;
    for (ssd::Drive& drive : bench_.machine.drives)
        drive.flash.programmed = {};
}

void LossReport::note_cut(memory::UnfencedLines* unfenced) {
    trail_.cut();
    const std::vector<std::uint64_t> lines = unfenced ? unfenced->lines(std::nullopt) : std::vector<std::uint64_t>();
    if (lines.empty())
        return;
    const std::uint64_t oldest = std::ranges::min(lines, {}, [&](auto line) { return unfenced->first_store(line); });
    unfenced_ = fmt::format(
        "\n  at the cut, {:.6f} s into the run, {} of persistent memory had stores that were last in "
        "the caches, as no fence had made them durable; the oldest is at offset {:#x}",
        to_ns(kit::now()) / 1e9, lines.size() == 1 ? "a line" : fmt::format("{} lines", lines.size()), oldest);
}

/// Only the stock firmware's layout is known.
std::optional<std::uint32_t> LossReport::logical_page_of(const WriteTrail::Block& block) const {
    if (bench_.setup.ssd_firmware != Setup().ssd_firmware || block.nsid - 1 >= SSD_MAX_NAMESPACES)
        return std::nullopt;
    const inspect::DriveReport drive(bench_.machine.drives.at(block.drive));
    return drive.contents.namespaces().entries[block.nsid - 1].first_page + block.lba / SSD_SECTORS_PER_PAGE;
}

std::string LossReport::text() const {
    // Only a guest keeps writes in memory of its own accord.
    if (!bench_.machine.parts.drive || !(trail_.has_found_missing() || bench_.guest.has_booted()))
        return unfenced_;
    const bool is_volatile = bench_.agent.monitor.drive().volatile_cache;
    return "\n  " +
           trail_.explain(std::bind_front(&LossReport::logical_page_of, this),
                          is_volatile ? "the drive's volatile write buffer" : "the drive's write buffer") +
           unfenced_;
}

} // namespace coffer::bench
