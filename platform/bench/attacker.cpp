#include "platform/bench/attacker.hpp"

#include "platform/bench/fragments.hpp"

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

    const Fragments fragments(bytes);
    std::optional<Fragments::Match> best;
    cells.for_each([&](std::uint64_t chunk, ByteView page) {
        if (auto match = fragments.find_in(text_of(page.first(SSD_PAGE_SIZE)));
            match && (!best || match->part < best->part))
            best = {match->part, chunk * page.size() + match->offset};
    });
    return best ? std::optional(best->offset) : std::nullopt;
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
    supervisor_.require_power();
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
