#include "platform/bench/attacks/attacker.hpp"

#include "models/schemes/fsencr/control.hpp"
#include "platform/bench/attacks/fragments.hpp"
#include "platform/workload/workload.hpp"

#include <fmt/format.h>

namespace coffer::bench {
namespace {

/// Calls `visit(store, offset in that, bytes before, length)` for the part of a range in each page of a medium.
void for_pieces(const kit::NamedMedium& medium, std::uint64_t offset, std::uint64_t length, const auto& visit) {
    for (std::uint64_t done = 0, piece = 0; done < length; done += piece) {
        const std::uint64_t page = (offset + done) / medium.page_size, within = (offset + done) % medium.page_size;
        piece = std::min(length - done, medium.page_size - within);
        visit(*medium.parts[page % medium.interleaved], page / medium.interleaved * medium.page_size + within, done,
              piece);
    }
}

/// The drive that "flash", "flash1" and so on mean, if the name is of that kind.
std::optional<unsigned> drive_in(std::string_view name, std::string_view kind) {
    if (name == kind)
        return 0;
    if (name.size() == kind.size() + 1 && name.starts_with(kind) && name.back() >= '0' && name.back() <= '9')
        return name.back() - '0';
    return std::nullopt;
}

} // namespace

ssd::Drive& Attacker::drive(unsigned index) const {
    supervisor_.require({.drive = true});
    if (index >= machine_.drives.size())
        throw kit::InputError("there is no drive {}; they are counted from 0, and ssd.count is {}", index,
                              machine_.drives.size());
    return machine_.drives[index];
}

nvdimm::PersistentMemory& Attacker::pmem() const {
    supervisor_.require({.persistent_memory = true});
    return *machine_.pmem;
}

std::string_view Attacker::require_stock(std::string_view name) const {
    for (const std::string_view kind : {"flash", "buffer", "pcie"})
        if (const auto index = drive_in(name, kind))
            return drive(*index).serial == 0 ? kind : name;
    if (name == "nvdimm" || name == "memory")
        pmem();
    if (name == "ram" && !machine_.host.dram_controller)
        supervisor_.skip("the platform's RAM is not a module of DRAM");
    return name;
}

kit::NamedMedium Attacker::medium_named(std::string_view name) const {
    const kit::Exposure& exposed = machine_.context.exposed;
    name = require_stock(name);
    if (const auto found = std::ranges::find(exposed.media, name, &kit::NamedMedium::name);
        found != exposed.media.end())
        return *found;
    if (const auto own = std::ranges::find(exposed.stores, name, &kit::RegisteredStore::name);
        own != exposed.stores.end()) {
        return {.name = own->name, .parts = {own->store}};
    }
    if (name == "nvram")
        supervisor_.skip("the platform has no NVRAM");
    std::vector<std::string> names;
    names.reserve(exposed.media.size());
    for (const kit::NamedMedium& medium : exposed.media)
        names.push_back('\'' + medium.name + "', ");
    throw kit::InputError("there is no medium '{}'; use {}or a name that `coffer inspect` lists", name,
                          fmt::join(names, ""));
}

bool Attacker::is_on_chip(const kit::NamedMedium& medium) const {
    const auto& stores = machine_.context.exposed.stores;
    const auto found = std::ranges::find(stores, medium.parts.front(), &kit::RegisteredStore::store);
    return found != stores.end() && found->trust == kit::Trust::on_chip;
}

/// Nobody gets at the media within microseconds of a write, except from a tap.
kit::NamedMedium Attacker::settled(std::string_view medium) const {
    kit::NamedMedium found = medium_named(medium);
    while (supervisor_.is_own_thread() && !found.is_settled())
        supervisor_.wait(100ns);
    return found;
}

kit::NamedMedium Attacker::reachable(std::string_view medium, std::uint64_t offset, std::uint64_t length) const {
    kit::NamedMedium found = settled(medium);
    if (is_on_chip(found))
        throw kit::Failure("the {} is inside the controller's chip, where only firmware reaches it", medium);
    const std::uint64_t size = found.parts.front()->size() * found.interleaved;
    if (offset >= size || length > size - offset)
        throw kit::InputError("offset {} is beyond the {}'s {} bytes", offset + length - (length > 0), medium, size);
    return found;
}

std::optional<std::uint64_t> Attacker::find(std::string_view medium, std::string_view bytes) const {
    const kit::NamedMedium searched = settled(medium);
    if (bytes.empty())
        throw kit::InputError("there is nothing to look for; give at least one byte");
    if (is_on_chip(searched))
        return std::nullopt;

    const Fragments fragments(bytes);
    std::optional<std::pair<std::size_t, std::uint64_t>> best; // The earliest fragment, at the lowest offset
    std::array<std::uint8_t, SSD_PAGE_SIZE> room;
    for (std::size_t part = 0; part < searched.interleaved; ++part) {
        const kit::Store& cells = *searched.parts[part];
        const std::uint64_t chunk_size = cells.layout().chunk_size;
        for (std::uint64_t start = 0; start < cells.size(); start += searched.page_size) {
            const std::uint64_t present = cells.next_present(start / chunk_size) * chunk_size;
            if (present >= cells.size())
                break;
            const std::uint64_t page = std::max(start, present) / searched.page_size;
            start = page * searched.page_size;
            const ByteSpan data = ByteSpan(room).first(std::min<std::uint64_t>(room.size(), cells.size() - start));
            cells.read(start, data);
            if (const auto match = fragments.find_in(text_of(data))) {
                const std::pair found{match->part,
                                      (page * searched.interleaved + part) * searched.page_size + match->offset};
                best = std::min(best.value_or(found), found);
            }
        }
    }
    return best ? std::optional(best->second) : std::nullopt;
}

std::string Attacker::read(std::string_view medium, std::uint64_t offset, std::uint64_t length) const {
    const kit::NamedMedium from = reachable(medium, offset, length);
    workload::require_transferable(length);
    std::vector<std::uint8_t> bytes(length);
    for_pieces(from, offset, length, [&](kit::Store& cells, std::uint64_t at, std::uint64_t done, std::uint64_t piece) {
        cells.read(at, ByteSpan(bytes).subspan(done, piece));
    });
    return std::string(text_of(bytes));
}

void Attacker::write(std::string_view medium, std::uint64_t offset, ByteView bytes, bool reseal) {
    const kit::NamedMedium to = reachable(medium, offset, bytes.size());
    for_pieces(to, offset, bytes.size(),
               [&](kit::Store& cells, std::uint64_t at, std::uint64_t done, std::uint64_t piece) {
                   cells.write(at, bytes.subspan(done, piece));
                   if (reseal)
                       to.reseal((offset + done) / to.page_size);
               });
    has_tampered = true;
}

void Attacker::flip(std::string_view medium, std::uint64_t offset, std::uint8_t bits, bool reseal) {
    const auto flipped = static_cast<std::uint8_t>(read(medium, offset, 1).front() ^ bits);
    write(medium, offset, bytes_of(flipped), reseal);
}

void Attacker::erase(std::string_view medium) {
    for (kit::Store* part : reachable(medium).parts)
        part->clear();
    has_tampered = true;
}

Attacker::Places Attacker::locate(std::uint64_t offset) const {
    const memory::Layout& layout = pmem().layout;
    if (offset >= layout.capacity()) // The lines that a key domain reserves are no secret either.
        throw kit::InputError("offset {} is beyond the {} of persistent memory", offset,
                              kit::to_text(Bytes{layout.capacity()}));
    const std::uint64_t line = memory::line_of(offset);
    const memory::Layout::Place place = layout.place_of(line);
    Places found{.data = line,
                 .mac = layout.macs_of(line) + memory::index_of(line) % memory::macs_per_block * sizeof(std::uint64_t),
                 .counters = layout.counters_of(memory::page_of(line)),
                 .region = layout.policy_region(),
                 .dump = layout.address_of({place.module, layout.alone().dump_base()})};
    if (layout.has_domain_counters())
        found.file_counters = layout.domain_counters_of(memory::page_of(line));

    memory::EncryptionEngine* const engine = pmem().controller.engine();
    const auto paths = engine ? engine->policy().describe_paths(memory::page_of(line), engine->keys())
                              : std::vector<memory::StoredPath>{};
    // Where there is no tree, it is where one would be.
    const crypto::TreeShape tree = paths.empty() ? layout.tree() : paths.front().stored.tree.shape;
    const std::uint64_t leaf = paths.empty() ? layout.leaf_of(memory::page_of(line)) : paths.front().leaf;
    const std::optional<unsigned> module = paths.empty() ? std::nullopt : paths.front().module;
    for (unsigned level = 1; level < tree.height(); ++level) {
        const std::uint64_t node = tree.address(level, crypto::TreeShape::ancestor(leaf, level));
        found.tree.push_back(module ? layout.address_of({*module, node}) : node);
    }
    return found;
}

std::optional<crypto::Key> Attacker::leak(std::optional<memory::KeyId> file) const {
    const memory::EncryptionEngine* const engine = pmem().controller.engine();
    if (!file)
        return engine ? std::optional(memory::LineCipher::pad_key(engine->keys())) : std::nullopt;
    const auto* const control = machine_.find<fsencr::Control>();
    return control ? control->key_on_chip(*file) : std::nullopt;
}

std::size_t Attacker::snapshot(std::string_view medium) {
    std::vector<Copy> copies;
    for (kit::Store* part : reachable(medium).parts)
        copies.emplace_back(Copy{part, kit::SparseStore(part->layout())}).contents.assign(*part);
    snapshots_.push_back(std::move(copies));
    return snapshots_.size();
}

void Attacker::restore(std::size_t snapshot) {
    if (snapshot == 0 || snapshot > snapshots_.size())
        throw kit::InputError("there is no snapshot {}; pass what attacker.snapshot returned", snapshot);
    for (const Copy& part : snapshots_[snapshot - 1])
        part.of->assign(part.contents);
    has_tampered = true;
}

void Attacker::tap(std::string_view link, const Probe& probe) {
    supervisor_.require_own_thread();
    const std::vector<kit::Tap*>& taps = machine_.context.exposed.taps;
    const auto found = std::ranges::find(taps, require_stock(link), &kit::Tap::name);
    if (found == taps.end()) {
        std::vector<std::string_view> names;
        names.reserve(taps.size());
        for (const kit::Tap* other : taps)
            names.push_back(other->name);
        throw kit::InputError("there is no link '{}'; use '{}'", link, fmt::join(names, "' or '"));
    }
    kit::Tap& place = **found;
    place.probe = {};
    if (!probe)
        return;
    place.probe = [this, &place, probe](kit::Tap::Direction way, std::uint64_t address, ByteSpan data) {
        const bool passes = probe(way == kit::Tap::Direction::upstream ? "host" : place.far_end, address, data);
        if (!passes && !place.can_drop)
            supervisor_.fault(std::make_exception_ptr(kit::InputError(
                "a tap on '{}' returned false, but cannot drop a transfer; return bytes, or nothing", place.name)));
        return passes;
    };
}

/// The drives are alike, so their media were made in the same order.
void Attacker::swap_drives(unsigned first, unsigned second) {
    const auto media_of = [this](const ssd::Drive& of) {
        std::vector<kit::Store*> media;
        for (const kit::RegisteredStore& registered : machine_.context.exposed.stores)
            if (registered.name.starts_with(of.qualified("")))
                media.push_back(registered.store);
        return media;
    };
    const auto these = media_of(drive(first)), those = media_of(drive(second));
    for (std::size_t index = 0; index < these.size() && first != second; ++index) {
        kit::SparseStore aside(these[index]->layout());
        aside.assign(*these[index]);
        these[index]->assign(*those[index]);
        those[index]->assign(aside);
    }
    has_tampered = true;
}

void Attacker::reflash(const std::filesystem::path& firmware) {
    drive().firmware = &firmware_.emplace_back(firmware);
    for (ssd::Drive& each : machine_.drives) {
        each.firmware = &firmware_.back();
        each.boot_flash.forget_update();
    }
    has_tampered = true;
}

void Attacker::hot_plug() {
    drive();
    supervisor_.require_power();
    for (pcie::RootComplex::Slot& slot : machine_.pcie->slots)
        slot.link.set_connected(false);
    supervisor_.wait(1ms);
    for (pcie::RootComplex::Slot& slot : machine_.pcie->slots)
        slot.link.set_connected(true);
    agent_.connect();
}

void Attacker::glitch(Time duration) {
    if (drive().guarded_buffer == nullptr)
        supervisor_.skip("the drive has no access-control memory");
    drive().guarded_buffer->glitch(duration);
}

} // namespace coffer::bench
