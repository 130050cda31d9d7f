#include "platform/machines/machine.hpp"

#include "models/adapters/inbound.hpp"
#include "models/adapters/outbound.hpp"
#include "platform/machines/schemes.hpp"

#include <boost/range/adaptor/reversed.hpp>
#include <fmt/format.h>

namespace coffer::machines {
namespace {

/// Stands between a bus and those of its sockets that are other people's.
class Adapters {
public:
    void adapt(kit::Context& context, kit::Bus::Plan& plan) {
        for (kit::Bus::Window& window : plan.windows)
            if (dynamic_cast<kit::TargetPort*>(window.target) == nullptr)
                window.target =
                    &outbound_.emplace_back(sc_core::sc_gen_unique_name("outbound"), context, *window.target).port;
        for (auto*& initiator : plan.initiators) {
            if (dynamic_cast<kit::InitiatorPort*>(initiator) != nullptr)
                continue;
            tlm::tlm_initiator_socket<64>* const adapted =
                &inbound_.emplace_back(sc_core::sc_gen_unique_name("inbound"), context, *initiator).port;
            std::ranges::replace(plan.dma, initiator, adapted);
            initiator = adapted;
        }
    }

private:
    std::deque<adapters::Outbound> outbound_;
    std::deque<adapters::Inbound> inbound_;
};

} // namespace

template <typename Made, typename... Parameters, typename... Arguments>
Made Machine::made_by_refit(Made (Refit::*make)(Parameters...), Arguments&&... arguments) const {
    for (const auto& refit : boost::adaptors::reverse(refits))
        if (Made made = (*refit.*make)(arguments...))
            return made;
    return {};
}

Machine::Machine(const Parts& fitted, kit::Settings settings, kit::Timing timing, std::uint64_t seed,
                 const RefitMaker& make_refit, const Components& added)
    : parts(fitted), registry{std::move(settings)}, context("sim", registry, timing, seed),
      policies(policies_with(added)), refits(make_refits(make_refit, added)),
      pcie(parts.drive ? make_root_complex() : nullptr),
      pmem(parts.persistent_memory ? make_persistent_memory() : nullptr), host("host", context, plan_host()) {
    const auto make_buffer = [this](const char* name, kit::Context& own, ssd_buffer_kind kind) {
        return made_by_refit(&Refit::make_buffer, name, own, kind);
    };
    for (unsigned index = 0; pcie && index < pcie->slots.size(); ++index)
        drives.emplace_back(registry.name_instance("", "ssd", index).c_str(), context, pcie->slots[index].link, index,
                            make_buffer);
    for (const auto& refit : refits)
        refit->connect(*this);
    kit::Gauge({registry, "protection"}, "on_chip_bytes", "bytes",
               "Storage that the scheme's caches, tables and access-control memory take on trusted chips",
               [this] { return static_cast<double>(context.protection_bytes); });
}

std::vector<std::shared_ptr<Refit>> Machine::make_refits(const RefitMaker& own, const Components& added) {
    kit::Named<Addition> additions{{"dshield", [this](kit::Context& shared) { return fit_dshield(shared, policies); }}};
    for (const Addition& addition : added.additions)
        additions.add(addition);

    std::vector all{fit_fessd(), fit_fsencr(context)};
    for (const std::string& name : parts.additions) {
        const Addition* addition = additions.find(name);
        if (addition == nullptr)
            throw kit::InputError("there is no addition '{}'; use {}", name, fmt::join(additions.names(), " or "));
        all.push_back(addition->make(context));
    }
    if (own)
        all.push_back(own(context));
    context.arrange_bus = [this, adapters = std::make_shared<Adapters>()](std::string_view bus, kit::Bus::Plan& plan) {
        for (const auto& refit : refits)
            refit->arrange(bus, plan);
        adapters->adapt(context, plan);
    };
    return all;
}

std::unique_ptr<pcie::RootComplex> Machine::make_root_complex() {
    const kit::Number count({registry, "ssd"}, "count", 1, {1, BOARD_MAX_DRIVES},
                            "Drives, each on a PCIe link of its own; the second's statistics are under ssd1, and so on",
                            kit::Shapes::storage);
    auto root_complex = std::make_unique<pcie::RootComplex>("pcie", context, *count);
    for (const auto& refit : refits)
        if (pcie::Interposer* interposer = refit->make_interposer(root_complex->functions()))
            root_complex->interpose(*interposer);
    return root_complex;
}

std::unique_ptr<nvdimm::PersistentMemory> Machine::make_persistent_memory() {
    const nvdimm::PersistentMemory::Plan plan{
        policies,
        [this](const memory::Protection& protection) { return made_by_refit(&Refit::make_key_domain, protection); },
        [this](unsigned module, Bytes size) { return made_by_refit(&Refit::make_media, module, size); }};
    return std::make_unique<nvdimm::PersistentMemory>(context, plan);
}

HostPlan Machine::plan_host() {
    HostPlan plan{.policies = policies,
                  .root_complex = pcie.get(),
                  .pmem = pmem.get(),
                  .make_dram = [this](Bytes size) { return made_by_refit(&Refit::make_dram, size); }};
    for (const auto& refit : refits)
        refit->plan_host(plan);
    return plan;
}

bool Machine::needs_kernel() const {
    return std::ranges::any_of(refits, &Refit::needs_kernel);
}

bool Machine::is_in_drive_or_module(const kit::RegisteredStore& store) const {
    const auto holds = [&](const kit::Device& part) { return store.name.starts_with(part.qualified("")); };
    return std::ranges::any_of(drives, holds) || (pmem && std::ranges::any_of(pmem->modules, holds));
}

std::vector<cpu::Hart*> Machine::cores() {
    std::vector<cpu::Hart*> all;
    for (cpu::Hart& hart : host.harts)
        all.push_back(&hart);
    for (ssd::Drive& drive : drives)
        for (cpu::Hart& core : drive.cores)
            all.push_back(&core);
    return all;
}

std::uint64_t Machine::count(kit::Counter ssd::Flash::*operations) const {
    std::uint64_t total = 0;
    for (const ssd::Drive& drive : drives)
        total += *(drive.flash.*operations);
    return total;
}

} // namespace coffer::machines
