#include "platform/bench/scoreboards/scoreboard.hpp"

#include "models/kit/checksum.hpp"
#include "models/ssd/generated_data.hpp"
#include "platform/bench/scoreboards/findings.hpp"

#include <algorithm>
#include <utility>

namespace coffer::bench {
namespace {

using Digest = Scoreboard::Digest;

// A real digest is a checksum above a marker bit and the key. The values without the marker are these.
constexpr Digest absent = 0, unknown = 1, impossible = 2, written_zeros = 3, read_error = 4;
constexpr Digest key_bits = 7, marker = 8;
constexpr std::uint64_t per_chunk = 128;

Scoreboard::Digests digests_of(ByteView data, unsigned key) {
    Scoreboard::Digests digests(data.size() / Scoreboard::sector_size);
    for (Digest& digest : digests) {
        digest = (kit::checksum(data.first(Scoreboard::sector_size)) & ~key_bits) | marker | (key & key_bits);
        data = data.subspan(Scoreboard::sector_size);
    }
    return digests;
}

Digest digest_of_zeros() {
    static const Digest zeros = digests_of(std::vector<std::uint8_t>(Scoreboard::sector_size), 0).front();
    return zeros;
}

ByteSpan storage_of(std::span<Digest> digests) {
    return {reinterpret_cast<std::uint8_t*>(digests.data()), digests.size_bytes()};
}

Digest version_at(const Scoreboard::Write& write, std::uint64_t sector) {
    return write.digests.empty() ? absent : write.digests[sector - write.first];
}

/// A version that had ended before this tick has been replaced. Zero if nothing has replaced anything.
Scoreboard::Tick replaced_before(std::span<const Scoreboard::WriteTicket> versions, bool durably) {
    Scoreboard::Tick latest = 0;
    for (const auto& write : versions)
        if (write->succeeded && (write->durable || !durably))
            latest = std::max(latest, write->began);
    return latest;
}

std::string name_of(Digest digest) {
    if (digest == read_error)
        return "a read error";
    return (digest & marker) && (digest & ~key_bits) != digest_of_zeros() ? fmt::format("digest {:07x}", digest >> 4)
                                                                          : "zeros";
}

std::string describe_versions(const Scoreboard::Read& read, std::uint64_t sector, ByteView data) {
    constexpr std::size_t most_named = 8;
    std::vector<std::string> versions;
    if (const Digest settled = read.settled[sector - read.first]; settled != impossible)
        versions.push_back(name_of(settled) + (settled == absent ? " (never written, or trimmed)" : " (durable)"));
    for (const auto& [first, end, write] : read.versions)
        if (sector >= first && sector < end)
            versions.push_back(name_of(version_at(*write, sector)) +
                               (write->acknowledged ? " (acknowledged)" : " (not acknowledged)"));

    std::string text = fmt::format("{} ({}), instead of ", excerpt(data), name_of(digests_of(data, 0).front()));
    for (std::size_t index = 0; index < std::min(versions.size(), most_named); ++index)
        text += (index > 0 ? " or " : "") + versions[index];
    return versions.size() > most_named ? fmt::format("{} or {} more", text, versions.size() - most_named) : text;
}

} // namespace

Scoreboard::Scoreboard(std::uint64_t sectors)
    : sectors_(sectors), settled_({sectors / per_chunk + 1, per_chunk * sizeof(Digest)}) {}

Scoreboard::WriteTicket Scoreboard::begin_write(std::uint64_t first, ByteView data, unsigned key) {
    return begin({first, first + data.size() / sector_size, digests_of(data, key)});
}

Scoreboard::WriteTicket Scoreboard::begin_unseen_write(std::uint64_t first, std::uint64_t end) {
    return begin({first, end, Digests(end - first, unknown)});
}

Scoreboard::WriteTicket Scoreboard::begin_write_of_zeros(std::uint64_t first, std::uint64_t end) {
    return begin({first, end, Digests(end - first, written_zeros)});
}

Scoreboard::WriteTicket Scoreboard::begin_spoiling(std::uint64_t first, std::uint64_t end) {
    return begin({first, end, Digests(end - first, read_error)});
}

Scoreboard::WriteTicket Scoreboard::begin_zeroing(std::uint64_t first, std::uint64_t end) {
    return begin({first, end});
}

Scoreboard::WriteTicket Scoreboard::begin(Write write) {
    write.began = ++clock_;
    auto ticket = kit::make_recycled<Write>(std::move(write));
    auto doubt = isolate(ticket->first, ticket->end);
    for (std::uint64_t next = ticket->first; next < ticket->end; next = (doubt++)->second.end) {
        if (doubt == doubts_.end() || doubt->first > next)
            doubt = doubts_.emplace_hint(
                doubt, next, Doubt{doubt == doubts_.end() ? ticket->end : std::min(ticket->end, doubt->first)});
        doubt->second.versions.push_back(ticket);
    }
    for (Read& read : reads_)
        if (read.first < ticket->end && ticket->first < read.end)
            read.versions.push_back({ticket->first, ticket->end, ticket});
    return ticket;
}

Scoreboard::Doubts::iterator Scoreboard::isolate(std::uint64_t first, std::uint64_t end) {
    const auto entry = split(doubts_.lower_bound(first), first);
    if (entry != doubts_.end() && entry->first < end)
        split(doubts_.lower_bound(end), end);
    return entry;
}

Scoreboard::Doubts::iterator Scoreboard::split(Doubts::iterator after, std::uint64_t edge) {
    if (after == doubts_.begin())
        return after;
    Doubt& before = std::prev(after)->second;
    if (before.end > edge) {
        after = doubts_.emplace_hint(after, edge, before);
        before.end = edge;
    }
    return after;
}

void Scoreboard::end_write(const WriteTicket& write, bool succeeded, bool durable) {
    write->ended = ++clock_;
    write->succeeded = write->acknowledged = succeeded;
    write->durable = durable;
    if (durable)
        prune(write->first, write->end);
    else
        not_durable_.push_back(write);
}

void Scoreboard::end_flush(Tick began, std::uint64_t first, std::uint64_t end) {
    // All become durable before any is pruned, so that the versions of a sector go in one pass and not one by one.
    for (const WriteTicket& write : not_durable_)
        write->durable = write->ended < began && write->first >= first && write->end <= end;
    std::erase_if(not_durable_, [&](const WriteTicket& write) {
        if (write->durable)
            prune(write->first, write->end);
        return write->durable;
    });
}

void Scoreboard::prune(std::uint64_t first, std::uint64_t end) {
    for (auto entry = doubts_.lower_bound(first); entry != doubts_.end() && entry->first < end;) {
        Doubt& doubt = entry->second;
        const Tick horizon = replaced_before(doubt.versions, true);
        doubt.settled_is_gone |= horizon > 0;
        std::erase_if(doubt.versions, [horizon](const WriteTicket& write) { return write->ended < horizon; });
        doubt.superseded = 0;
        if (doubt.settled_is_gone && doubt.versions.size() == 1) {
            settle(entry->first, doubt.end, *doubt.versions.front());
            entry = doubts_.erase(entry);
        } else {
            ++entry;
        }
    }
}

void Scoreboard::settle(std::uint64_t first, std::uint64_t end, const Write& write) {
    if (!write.digests.empty()) {
        const auto* digests = reinterpret_cast<const std::uint8_t*>(&write.digests[first - write.first]);
        return settled_.write(first * sizeof(Digest), {digests, (end - first) * sizeof(Digest)});
    }
    forget_generated(first, end);
    for (std::uint64_t chunk = first / per_chunk; chunk * per_chunk < end; chunk = settled_.next_present(chunk + 1)) {
        const std::uint64_t base = chunk * per_chunk;
        const std::uint64_t from = std::max(first, base) - base, to = std::min(end - base, per_chunk);
        std::ranges::fill(settled_.touch(chunk).subspan(from * sizeof(Digest), (to - from) * sizeof(Digest)), 0);
    }
}

Scoreboard::ReadTicket Scoreboard::begin_read(std::uint64_t first, std::uint64_t end) {
    Read read{first, end, ++clock_, Digests(end - first)};
    settled_.read(first * sizeof(Digest), storage_of(read.settled));
    for (std::uint64_t sector = first; !generated_.empty() && sector < end; ++sector)
        if (Digest& digest = read.settled[sector - first]; digest == absent)
            digest = generated_digest(sector);
    if (absent_is_unknown())
        std::ranges::replace(read.settled, absent, unknown);
    for (auto entry = isolate(first, end); entry != doubts_.end() && entry->first < end; ++entry) {
        Doubt& doubt = entry->second;
        const Tick horizon = replaced_before(doubt.current(), false);
        const auto is_replaced = [horizon](const WriteTicket& write) { return write->ended < horizon; };
        const std::span<WriteTicket> unsorted = doubt.current();
        doubt.superseded += std::stable_partition(unsorted.begin(), unsorted.end(), is_replaced) - unsorted.begin();
        if (horizon > 0 || doubt.settled_is_gone)
            std::fill_n(&read.settled[entry->first - first], doubt.end - entry->first, impossible);
        for (const WriteTicket& write : doubt.current())
            read.versions.push_back({entry->first, doubt.end, write});
    }
    return reads_.insert(reads_.end(), std::move(read));
}

Scoreboard::Verdict Scoreboard::end_read(ReadTicket read, ByteView data, unsigned key) {
    Digests found = digests_of(data, key);
    Verdict verdict = read->versions.empty() && found == read->settled ? Verdict{.verified = found.size()}
                                                                       : judge(*read, data, std::move(found));
    reads_.erase(read);
    return verdict;
}

void Scoreboard::end_copy(ReadTicket source, const WriteTicket& write, unsigned key) {
    for (std::size_t index = 0; source->versions.empty() && index < write->digests.size(); ++index)
        if (const Digest digest = source->settled[index]; !(digest & marker) || (digest & key_bits) == key)
            write->digests[index] = digest == absent ? written_zeros : digest;
    reads_.erase(source);
}

void Scoreboard::assume_generated(std::uint64_t first, std::uint64_t end, std::uint64_t position) {
    end_write(begin_zeroing(first, end), true, true);
    generated_[first] = {end, position};
}

const std::pair<const std::uint64_t, Scoreboard::Generated>* Scoreboard::generated_at(std::uint64_t sector) const {
    const auto after = generated_.upper_bound(sector);
    return after != generated_.begin() && std::prev(after)->second.end > sector ? &*std::prev(after) : nullptr;
}

Scoreboard::Digest Scoreboard::generated_digest(std::uint64_t sector) const {
    const auto* range = generated_at(sector);
    if (range == nullptr)
        return absent;
    std::array<std::uint8_t, sector_size> data;
    kit::Random random(ssd::position_after(range->second.position, sector - range->first));
    ssd::fill_sectors(random, data);
    return digests_of(data, 0).front();
}

void Scoreboard::forget_generated(std::uint64_t first, std::uint64_t end) {
    for (const std::uint64_t edge : {first, end}) {
        if (const auto* range = generated_at(edge); range != nullptr && range->first < edge) {
            generated_[edge] = {range->second.end, ssd::position_after(range->second.position, edge - range->first)};
            generated_[range->first].end = edge;
        }
    }
    generated_.erase(generated_.lower_bound(first), generated_.lower_bound(end));
}

Scoreboard::Verdict Scoreboard::judge(const Read& read, ByteView data, Digests found) {
    const Digest zeros = digest_of_zeros();
    Verdict verdict;
    for (std::size_t index = 0; index < found.size(); ++index) {
        const std::uint64_t sector = read.first + index;
        const Digest actual = found[index];
        bool right = false, unjudged = false;
        const auto consider = [&](Digest expected) {
            unjudged |= expected == unknown || ((expected & marker) && ((expected ^ actual) & key_bits));
            if (expected != actual &&
                ((expected != absent && expected != written_zeros) || (actual & ~key_bits) != zeros))
                return false;
            found[index] = expected;
            return right = true;
        };
        consider(read.settled[index]);
        Tick newest_found = 0, newest_acknowledged = 0;
        for (const auto& [first, end, write] : read.versions) {
            if (sector < first || sector >= end)
                continue;
            if (consider(version_at(*write, sector)))
                newest_found = std::max(newest_found, write->began);
            else if (write->acknowledged && !write->succeeded && !write->digests.empty())
                newest_acknowledged = std::max(newest_acknowledged, write->began);
        }

        if (right && newest_acknowledged > newest_found && !verdict.lost)
            verdict.lost = sector;
        verdict.verified += right;
        if (!right && !unjudged && !verdict.wrong) {
            verdict.wrong = sector;
            verdict.versions = describe_versions(read, sector, data.subspan(index * sector_size, sector_size));
        }
        if (!right && read.settled[index] == unknown && read.versions.empty())
            settled_.write(sector * sizeof(Digest), bytes_of(actual));
    }
    if (verdict.verified == read.end - read.first && !read.versions.empty())
        settle_by_reading(read, std::move(found));
    return verdict;
}

/// Once nothing can change a sector any more, the version that a read finds is the one that it holds.
void Scoreboard::settle_by_reading(const Read& read, Digests seen) {
    const Write found{read.first, read.end, std::move(seen)};
    for (auto entry = isolate(read.first, read.end); entry != doubts_.end() && entry->first < read.end;) {
        const bool final = std::ranges::all_of(entry->second.versions, [&](const WriteTicket& write) {
            return write->durable && write->ended < read.began;
        });
        if (final)
            settle(entry->first, entry->second.end, found);
        entry = final ? doubts_.erase(entry) : std::next(entry);
    }
}

void Scoreboard::power_cut() {
    ++clock_;
    reads_.clear();
    not_durable_.clear();
    for (auto& [first, doubt] : doubts_) {
        doubt.superseded = 0;
        for (const WriteTicket& write : doubt.versions) {
            write->ended = clock_;
            write->succeeded = false;
            write->durable = true;
        }
    }
}

bool Scoreboard::absent_is_unknown() const {
    Digest meaning = absent;
    settled_.read(sectors_ * sizeof meaning, bytes_of(meaning));
    return meaning == unknown;
}

bool Scoreboard::is_stored(std::uint64_t sector) const {
    Digest digest = absent;
    settled_.read(sector * sizeof digest, bytes_of(digest));
    const auto after = doubts_.upper_bound(sector);
    return digest != absent || absent_is_unknown() || generated_at(sector) != nullptr ||
           (after != doubts_.begin() && std::prev(after)->second.end > sector);
}

void Scoreboard::forget_all() {
    doubts_.clear();
    generated_.clear();
    settled_.clear();
    settled_.write(sectors_ * sizeof unknown, bytes_of(unknown));
}

kit::SparseStore& Scoreboard::saved_form() {
    for (const auto& [first, range] : generated_) {
        for (std::uint64_t sector = first; sector < range.end; ++sector) {
            Digest digest = absent;
            settled_.read(sector * sizeof digest, bytes_of(digest));
            if (digest == absent)
                settled_.write(sector * sizeof digest, bytes_of(digest = generated_digest(sector)));
        }
    }
    generated_.clear();
    for (const auto& [first, doubt] : std::exchange(doubts_, {})) {
        // Zeros in doubt change nothing where there were zeros, so a long trim costs only what it covered.
        const bool only_zeros = std::ranges::all_of(doubt.versions, [](auto& write) { return write->digests.empty(); });
        for (std::uint64_t sector = first; sector < doubt.end; ++sector) {
            if (only_zeros && settled_.find(sector / per_chunk).empty())
                sector = settled_.next_present(sector / per_chunk) * per_chunk - 1;
            else
                settled_.write(sector * sizeof unknown, bytes_of(unknown));
        }
    }
    return settled_;
}

} // namespace coffer::bench
