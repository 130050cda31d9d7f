#include "platform/bench/drivers/precondition.hpp"

#include "models/ssd/generated_data.hpp"
#include "platform/bench/drivers/drain.hpp"
#include "platform/bench/drivers/steady_state.hpp"
#include "platform/bench/drivers/write_stream.hpp"
#include "platform/inspect/drive_report.hpp"
#include "platform/machines/capabilities.hpp"

#include <boost/algorithm/string/predicate.hpp>

namespace coffer::bench {
namespace {

/// Only then does the flash hold just what the host wrote, or its ciphertext under the drive's keys.
bool writes_reach_drive_unchanged(const Bench& bench) {
    return bench.machine.parts.additions.empty() &&
           !machines::capabilities_of({.parts = bench.machine.parts}, bench.setup.settings)
                .contains("block-encryption");
}

/// The drives have been shut down. False, and nothing has changed, if one has no record in the stock format.
bool lay_steady_state(Bench& bench, const std::vector<std::shared_ptr<crypto::Xts>>& ciphers) {
    std::vector<std::pair<record, namespace_table>> found;
    for (const ssd::Drive& drive : bench.machine.drives) {
        const inspect::DriveReport report(drive);
        if (!report.contents.own_record())
            return false;
        found.emplace_back(*report.contents.own_record(), report.contents.namespaces());
    }
    for (ssd::Drive& drive : bench.machine.drives) {
        const auto& [own_record, namespaces] = found[drive.serial];
        SteadyState::Contents contents{own_record, bench.machine.context.random.next(), ciphers[drive.serial]};
        for (std::uint32_t block = 0; block < drive.geometry.blocks(); ++block)
            contents.erases.push_back(drive.flash.array().is_marked_bad(block)
                                          ? std::nullopt
                                          : std::optional(drive.flash.ageing.wear_of(block)));
        const std::uint64_t next_sequence = SteadyState::lay(drive.geometry, contents, drive.flash.cells);
        for (std::uint32_t block = 0; block < drive.geometry.blocks(); ++block)
            if (contents.erases[block])
                drive.flash.ageing.note_program(block * drive.geometry.pages_per_block());

        retained memory{};
        drive.retained.cells.read(0, bytes_of(memory));
        memory.next_sequence = next_sequence;
        std::ranges::fill(memory.programs, page_name{});
        drive.retained.cells.write(0, bytes_of(memory));
        for (std::uint32_t nsid = 1; nsid <= SSD_MAX_NAMESPACES; ++nsid)
            if (const namespace_entry& entry = namespaces.entries[nsid - 1]; entry.state != NAMESPACE_UNALLOCATED)
                bench.agent.monitor.assume_generated(
                    drive.serial, nsid, entry.blocks,
                    ssd::position_after(contents.position, std::uint64_t{entry.first_page} * SSD_SECTORS_PER_PAGE));
    }
    return true;
}

/// As SNIA's tests do: all of each namespace in order, and then twice as much at random.
void write_until_steady(Bench& bench) {
    constexpr std::uint64_t longest = 32, passes = 2;
    const std::uint64_t pages = bench.agent.monitor.drive().sectors / SSD_SECTORS_PER_PAGE;
    const std::uint64_t namespaces = *bench.machine.drives.front().geometry.namespaces;
    const std::uint64_t all = pages * namespaces * bench.machine.drives.size();
    WriteStream stream(bench, 32);
    const auto write = [&](std::uint64_t page, std::uint64_t count, std::uint64_t done) {
        bench.setup.report(Progress::Stage::prefilling, done, (1 + passes) * all);
        stream.write(page / pages / namespaces, page / pages % namespaces + 1, page % pages * SSD_SECTORS_PER_PAGE,
                     count * SSD_SECTORS_PER_PAGE);
    };
    for (std::uint64_t page = 0, count = 0; page < all; page += count)
        write(page, count = std::min(longest, pages - page % pages), page);
    for (std::uint64_t done = all; done < (1 + passes) * all; ++done)
        write(bench.machine.context.random.below(all), 1, done);
    stream.finish();
    let_drain(bench);
    bench.setup.report(Progress::Stage::running);
}

void switch_off(Bench& bench) {
    bench.agent.shut_down();
    bench.power.cut();
}

} // namespace

Precondition precondition_named(std::string_view name) {
    constexpr std::array<std::string_view, 3> names{"none", "steady", "written"};
    const auto* found = std::ranges::find_if(names, [&](auto each) { return boost::iequals(each, name); });
    if (found == names.end())
        throw kit::InputError("'{}' is no state of a drive; use steady, written or none", name);
    return static_cast<Precondition>(found - names.begin());
}

void precondition(Bench& bench, Precondition how) {
    if (how == Precondition::none || bench.machine.drives.empty())
        return;
    const Measurement::Interlude unmeasured(bench.measurement);
    const PowerControl::Triggers armed = bench.power.disarm();
    bench.power.on();
    bench.supervisor.await([&] { return !bench.agent.has_io_in_flight(); });
    bool is_laid = false;
    if (how == Precondition::steady && writes_reach_drive_unchanged(bench)) {
        // A locked drive has no key to encrypt with, and refuses this.
        for (const ssd::Drive& drive : bench.machine.drives)
            bench.disk.perform({.operation = workload::Operation::flush, .drive = drive.serial});
        std::vector<std::shared_ptr<crypto::Xts>> ciphers;
        for (ssd::Drive& drive : bench.machine.drives)
            ciphers.push_back(bench.agent.monitor.drive().encrypts ? drive.aes.cipher_in(0) : nullptr);
        switch_off(bench);
        is_laid = lay_steady_state(bench, ciphers);
    }
    if (!is_laid) {
        bench.power.on();
        write_until_steady(bench);
        switch_off(bench);
    }
    bench.power.arm(armed);
}

} // namespace coffer::bench
