#include "platform/bench/memory_monitor.hpp"

#include "models/kit/checksum.hpp"

#include <algorithm>

namespace coffer::bench {
namespace {

using memory::line_size;

constexpr std::size_t lines_per_chunk = 64, alarms_kept = 256;

/// Zero for a blank line.
std::uint32_t digest_of(const memory::Block& block) {
    static const std::uint32_t blank = kit::checksum(bytes_of(memory::Block{}));
    return kit::checksum(bytes_of(block)) ^ blank;
}

} // namespace

MemoryMonitor::MemoryMonitor(const kit::Scope& scope, std::uint64_t capacity, Findings& findings)
    : findings_(findings), verified_(scope, "verified_lines", "count", "Read from persistent memory, and found right"),
      digests_({capacity / line_size / lines_per_chunk, lines_per_chunk * sizeof(Digest)}),
      ledger_(capacity / line_size) {}

void MemoryMonitor::wrote(const memory::PlacedBlock& plaintext) {
    not_durable_.push_back({plaintext.address / line_size, digest_of(plaintext.block)});
}

void MemoryMonitor::encrypted(const memory::PlacedBlock& plaintext, crypto::Counter counter) {
    not_durable_.back().pads.push_back({plaintext.address / line_size, counter, digest_of(plaintext.block)});
}

void MemoryMonitor::persisted() {
    const Write& write = not_durable_.front();
    digests_.write(write.line * sizeof(Digest), bytes_of(write.digest));
    for (const Pad& pad : write.pads)
        if (!ledger_.record(pad.line, pad.counter, pad.digest))
            findings_.add_repeated_pad(fmt::format("the line at offset {:#x}", pad.line * line_size), pad.counter);
    not_durable_.pop_front();
}

void MemoryMonitor::read(const memory::PlacedBlock& plaintext) {
    const std::uint64_t line = plaintext.address / line_size;
    Digest expected = 0;
    if (const auto newest = std::find_if(not_durable_.rbegin(), not_durable_.rend(),
                                         [line](const Write& write) { return write.line == line; });
        newest != not_durable_.rend())
        expected = newest->digest;
    else
        digests_.read(line * sizeof(Digest), bytes_of(expected));

    if (digest_of(plaintext.block) == expected)
        ++verified_;
    else
        findings_.add(fmt::format("the line at offset {:#x} of persistent memory is not what was last written there",
                                  plaintext.address));
}

void MemoryMonitor::alarmed(std::uint64_t line, memory::Alarm alarm) {
    latest_alarms_.emplace_front(line, alarm);
    latest_alarms_.resize(std::min(latest_alarms_.size(), alarms_kept));
    findings_.add_alarm(describe_error(line));
}

void MemoryMonitor::warm(std::uint64_t offset, kit::SparseStore::Warm what) const {
    digests_.warm(offset / line_size * sizeof(Digest), what);
    ledger_.warm(offset / line_size, what);
}

std::string MemoryMonitor::describe_error(std::uint64_t offset) const {
    const auto found =
        std::ranges::find(latest_alarms_, memory::line_of(offset), &decltype(latest_alarms_)::value_type::first);
    return fmt::format("bus error at offset {:#x} of persistent memory{}{}", offset,
                       found == latest_alarms_.end() ? "" : ": ", found == latest_alarms_.end() ? "" : found->second);
}

} // namespace coffer::bench
