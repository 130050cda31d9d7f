#include "models/nvdimm/persistent_memory.hpp"

namespace coffer::nvdimm {

PersistentMemory::PersistentMemory(kit::Context& context, const Plan& plan)
    : scope(context.registry(), "nvdimm"), persistency({context.registry(), "host"}),
      protection({context.registry(), "nvm"}, true, plan.policies),
      key_domain(plan.make_key_domain ? plan.make_key_domain(protection) : nullptr),
      external_media(make_external_media(plan)), controller("nvm", context, plan_controller()) {
    if (key_domain != nullptr)
        key_domain->attach(controller);
    kit::NamedMedium media{.name = "nvdimm", .interleaved = *count, .is_settled = [this] { return is_settled(); }};
    for (kit::InitiatorPort& port : controller.link.modules) {
        Module& module = modules.emplace_back(fmt::format("nvdimm{}", modules.size()).c_str(), context, layout.alone(),
                                              module_spec, *controller.link.credits, external_media[modules.size()]);
        port.bind(module.port);
        media.parts.push_back(&module.storage.cells());
        if (memory::EncryptionEngine* engine = controller.engine())
            engine->policy().equip(module);
    }
    context.exposed.media.push_back(media);
    kit::Gauge(controller, "recovery_ns", "ns", "Time from the latest power-on until persistent memory could be used",
               [this] { return to_ns(controller.recovery_time()); });
}

std::vector<std::optional<adapters::Target>> PersistentMemory::make_external_media(const Plan& plan) const {
    std::vector<std::optional<adapters::Target>> all(layout.modules());
    for (unsigned module = 0; module < all.size() && plan.make_media; ++module)
        all[module] = plan.make_media(module, Storage::size_in_use(layout.alone()));
    return all;
}

memory::Controller::Plan PersistentMemory::plan_controller() {
    using Persistence = memory::WriteQueue::Persistence;
    return {.layout = layout,
            .capacity = layout.capacity() - reserved() * layout.modules(),
            .persistence = *persistency.eadr ? Persistence::everything : Persistence::queue,
            .latency = profile.controller_latency,
            .link = {profile.link_latency, profile.link_write_rate, profile.link_read_rate, 4},
            .engine = {.protection = &protection,
                       .scanner = {std::bind_front(&PersistentMemory::scan_time, this),
                                   std::bind_front(&PersistentMemory::scan, this)},
                       .key_domain = key_domain}};
}

/// Banks open their rows ahead of a scan, so they keep up with the link. Someone else's memory is taken to do so too.
Time PersistentMemory::scan_time() const {
    const std::optional<MediaSpec>& media = module_spec.storage.media;
    return media ? *media->read_time : Time(Time{1s}.count() * memory::line_size / profile.link_read_rate.count);
}

bool PersistentMemory::is_settled() const {
    return controller.queue.empty() &&
           std::ranges::all_of(modules, [](const Module& module) { return !module.logic || module.logic->is_idle(); });
}

void PersistentMemory::warm(std::uint64_t line, kit::SparseStore::Warm what) const {
    const auto warm_at = [&](std::uint64_t address) {
        const memory::Layout::Place place = layout.place_of(address);
        modules[place.module].storage.warm(place.address, what);
    };
    warm_at(line);
    if (protection.is_enabled()) {
        warm_at(layout.macs_of(line));
        warm_at(layout.counters_of(memory::page_of(line)));
    }
    const memory::Layout::Place data = layout.place_of(line);
    if (const auto& logic = modules[data.module].logic)
        logic->warm(memory::page_of(data.address), what);
}

void PersistentMemory::scan(std::uint64_t first, std::uint64_t end,
                            const std::function<void(const memory::PlacedBlock&)>& visit) const {
    constexpr std::uint64_t chunk_size = MediaSpec::block_size;
    for (unsigned module = 0; module < modules.size(); ++module) {
        const Storage& storage = modules[module].storage;
        const std::uint64_t start = memory::page_of(layout.place_of(first).address) * memory::page_size;
        for (std::uint64_t chunk = storage.cells().next_present(start / chunk_size);
             chunk < storage.cells().layout().chunks && layout.address_of({module, chunk * chunk_size}) < end;
             chunk = storage.cells().next_present(chunk + 1)) {
            for (std::uint64_t local = chunk * chunk_size; local < (chunk + 1) * chunk_size; local += memory::line_size)
                if (const std::uint64_t address = layout.address_of({module, local}); address - first < end - first)
                    visit({address, storage.peek(local)});
        }
    }
}

} // namespace coffer::nvdimm
