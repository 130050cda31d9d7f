#include "platform/bench/attacker.hpp"

namespace coffer::bench {
namespace {

void copy(const kit::SparseStore& from, kit::SparseStore& to) {
    to.clear();
    from.for_each([&](std::uint64_t chunk, ByteView bytes) { std::ranges::copy(bytes, to.touch(chunk).begin()); });
}

} // namespace

std::vector<kit::Medium*> Attacker::parts_of(std::string_view medium) const {
    ssd::Drive& drive = machine_.drive;
    if (medium == "flash")
        return {&drive.flash.cells};
    if (medium == "buffer")
        return {&drive.buffer->slots.cells, &drive.buffer->tags.cells};
    throw kit::InputError("there is no medium '{}'; use 'flash' or 'buffer'", medium);
}

std::vector<kit::Medium*> Attacker::reachable_parts_of(std::string_view medium) const {
    std::vector<kit::Medium*> parts = parts_of(medium);
    if (parts.front()->trust() == kit::Trust::on_chip)
        throw kit::Failure("the {} is inside the controller's chip, where only firmware reaches it", medium);
    return parts;
}

std::optional<std::uint64_t> Attacker::find(std::string_view medium, std::string_view bytes) const {
    const kit::Medium& cells = *parts_of(medium).front();
    if (bytes.empty())
        throw kit::InputError("there is nothing to look for; give at least one byte");
    if (cells.trust() == kit::Trust::on_chip)
        return std::nullopt;

    // A sector of zeros would be found anywhere, and a short tail by chance.
    std::unordered_map<std::string_view, std::size_t> sectors;
    for (std::size_t at = 0; at + SSD_SECTOR_SIZE <= bytes.size(); at += SSD_SECTOR_SIZE)
        if (const auto sector = bytes.substr(at, SSD_SECTOR_SIZE); sector.find_first_not_of('\0') != sector.npos)
            sectors.emplace(sector, at);
    const std::string_view head = bytes.substr(0, SSD_SECTOR_SIZE);
    const bool search_head = sectors.empty() || sectors.contains(head);
    const std::boyer_moore_horspool_searcher searcher(head.begin(), head.end());

    std::optional<std::pair<std::size_t, std::uint64_t>> best; // The earliest part of `bytes`, and where it is.
    cells.for_each([&](std::uint64_t chunk, ByteView contents) {
        const std::string_view page = text_of(contents);
        const auto found = [&](std::size_t part, std::size_t at) {
            best = std::min(best.value_or(std::pair{bytes.size(), 0}), {part, chunk * page.size() + at});
        };
        if (const auto hit = searcher(page.begin(), page.end()).first; search_head && hit != page.end())
            found(0, hit - page.begin());
        for (std::size_t at = 0; !sectors.empty() && at < SSD_PAGE_SIZE; at += SSD_SECTOR_SIZE)
            if (const auto sector = sectors.find(page.substr(at, SSD_SECTOR_SIZE)); sector != sectors.end())
                found(sector->second, at);
    });
    return best ? std::optional(best->second) : std::nullopt;
}

void Attacker::flip(std::string_view medium, std::uint64_t offset, std::uint8_t bits, bool reseal) {
    kit::Medium& cells = *reachable_parts_of(medium).front();
    if (offset >= cells.size())
        throw kit::InputError("offset {} is beyond the {}'s {} bytes", offset, medium, cells.size());
    const ByteSpan chunk = cells.touch(offset / cells.layout().chunk_size);
    chunk[offset % chunk.size()] ^= bits;
    if (reseal && &cells == &machine_.drive.flash.cells) {
        ssd::NandPage page;
        std::ranges::copy(chunk, bytes_of(page).begin());
        page.seal();
        std::ranges::copy(bytes_of(page), chunk.begin());
    }
    has_tampered = true;
}

std::size_t Attacker::snapshot(std::string_view medium) {
    std::vector<Copy> copies;
    for (kit::Medium* part : reachable_parts_of(medium))
        copy(*part, copies.emplace_back(Copy{part, kit::SparseStore(part->layout())}).contents);
    snapshots_.push_back(std::move(copies));
    return snapshots_.size();
}

void Attacker::restore(std::size_t snapshot) {
    if (snapshot == 0 || snapshot > snapshots_.size())
        throw kit::InputError("there is no snapshot {}; pass what attacker.snapshot returned", snapshot);
    for (const Copy& part : snapshots_[snapshot - 1])
        copy(part.contents, *part.of);
    has_tampered = true;
}

void Attacker::tap(std::string_view link, const decltype(pcie::Link::probe)& probe) {
    supervisor_.require_own_thread();
    if (link != "pcie")
        throw kit::InputError("there is no link '{}'; use 'pcie'", link);
    machine_.pcie.link.probe = probe;
}

void Attacker::reflash(const std::filesystem::path& firmware) {
    machine_.drive.firmware = &firmware_.emplace_back(firmware);
    has_tampered = true;
}

void Attacker::hot_plug() {
    supervisor_.require_own_thread();
    if (!machine_.context.power.is_on())
        throw kit::Failure("the power is off");
    machine_.pcie.link.set_connected(false);
    supervisor_.wait(1ms);
    machine_.pcie.link.set_connected(true);
    agent_.connect();
}

bool Attacker::glitch(Time duration) {
    if (machine_.drive.acm != nullptr)
        machine_.drive.acm->glitch(duration);
    return machine_.drive.acm != nullptr;
}

} // namespace coffer::bench
