#include "models/nvdimm/persistent_memory.hpp"

#include "models/memory/hot_tree.hpp"
#include "models/nvdimm/paired_link.hpp"

namespace coffer::nvdimm {

using Scheme = memory::Protection::Scheme;

PersistentMemory::PersistentMemory(kit::Context& context)
    : scope(context.registry(), "nvdimm"), persistency({context.registry(), "host"}),
      protection({context.registry(), "nvm"}, true), controller("nvm", context, plan_controller()) {
    if (*protection.scheme == Scheme::in_dimm)
        module_spec.engine.emplace(scope, protection, *controller.queue.entries);
    if (protection.files)
        file_control.emplace("fsencr", controller);
    for (kit::InitiatorPort& port : controller.link.modules)
        port.bind(modules
                      .emplace_back(fmt::format("nvdimm{}", modules.size()).c_str(), context, layout.alone(),
                                    module_spec, *controller.link.credits)
                      .port);
    kit::Gauge(controller, "recovery_ns", "ns", "From the latest power-on until persistent memory could be used",
               [this] { return to_ns(controller.recovery_time()); });
}

memory::Controller::Plan PersistentMemory::plan_controller() {
    using Domain = memory::WriteQueue::Domain;
    return {.layout = layout,
            .domain = *persistency.eadr ? Domain::everything : Domain::queue,
            .latency = profile.controller_latency,
            .link = {profile.link_latency, profile.link_write_rate, profile.link_read_rate, 4},
            .engine = {.protection = &protection,
                       .make_freshness = std::bind_front(&PersistentMemory::make_freshness, this),
                       .scanner = {scan_time(), std::bind_front(&PersistentMemory::scan, this)}}};
}

/// Banks open their rows ahead of a scan, so they keep up with the link.
Time PersistentMemory::scan_time() const {
    const std::optional<MediaSpec>& media = module_spec.storage.media;
    return media ? *media->read_time : Time(Time{1s}.count() * memory::line_size / profile.link_read_rate.count);
}

std::unique_ptr<memory::Freshness> PersistentMemory::make_freshness(const memory::Freshness::Means& means) {
    switch (*protection.scheme) {
    case Scheme::tree:
        return std::make_unique<memory::Bonsai>(means);
    case Scheme::hot_tree:
        return std::make_unique<memory::HotTree>(means);
    case Scheme::in_dimm:
        return std::make_unique<PairedLink>(
            means, [this](unsigned module, const crypto::Key& key) { modules[module].engine->provision(key); });
    default:
        return std::make_unique<memory::Freshness>(means);
    }
}

bool PersistentMemory::is_settled() const {
    return controller.queue.empty() && std::ranges::all_of(modules, [](const Module& module) {
               return !module.engine || module.engine->is_idle();
           });
}

void PersistentMemory::warm(std::uint64_t line, kit::SparseStore::Warm what) const {
    const auto warm_at = [&](std::uint64_t address) {
        const memory::Layout::Place place = layout.place_of(address);
        modules[place.module].storage.cells.warm(place.address, what);
    };
    warm_at(line);
    if (*protection.scheme != Scheme::none) {
        warm_at(layout.macs_of(line));
        warm_at(layout.counters_of(memory::page_of(line)));
    }
    const memory::Layout::Place data = layout.place_of(line);
    if (const auto& engine = modules[data.module].engine)
        engine->warm(memory::page_of(data.address), what);
}

void PersistentMemory::scan(std::uint64_t first, std::uint64_t end,
                            const std::function<void(const PlacedBlock&)>& visit) const {
    constexpr std::uint64_t chunk_size = MediaSpec::block_size;
    for (unsigned module = 0; module < modules.size(); ++module) {
        const Storage& storage = modules[module].storage;
        const std::uint64_t start = memory::page_of(layout.place_of(first).address) * memory::page_size;
        for (std::uint64_t chunk = storage.cells.next_present(start / chunk_size);
             chunk < storage.cells.layout().chunks && layout.address_of({module, chunk * chunk_size}) < end;
             chunk = storage.cells.next_present(chunk + 1)) {
            for (std::uint64_t local = chunk * chunk_size; local < (chunk + 1) * chunk_size; local += memory::line_size)
                if (const std::uint64_t address = layout.address_of({module, local}); address - first < end - first)
                    visit({address, storage.peek(local)});
        }
    }
}

} // namespace coffer::nvdimm
