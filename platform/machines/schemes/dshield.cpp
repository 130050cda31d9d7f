#include "models/schemes/dshield/engine.hpp"
#include "models/schemes/dshield/hybrid_domain.hpp"
#include "platform/machines/machine.hpp"
#include "platform/machines/schemes.hpp"

namespace coffer::machines {
namespace {

static_assert(BOARD_MAX_DRIVES <= dshield::Chip::most_drives);

/// The engine stands before the drives, shares the cryptographic units of the controller of RAM, and keeps its cache of
/// fused blocks at the end of that memory.
class DShield : public Refit {
public:
    DShield(kit::Context& context, const memory::Policies& policies) : context_(context), policies_(policies) {}

    pcie::Interposer* make_interposer(const std::vector<pcie::Connector>& downstream) override {
        return &engine_.emplace("dshield", context_, downstream, policies_.replacement);
    }

    void plan_host(HostPlan& plan) override {
        if (!engine_)
            throw kit::InputError("D-Shield protects drives, and this platform has none; give it a drive");
        plan.needs_caches = true;
        plan.registers.push_back({"D-Shield", BOARD_DSHIELD, BOARD_DEVICE_SIZE, &engine_->registers});
        plan.reserved_ram = {*engine_->fused_cache, &engine_->fused_cache_port(), "D-Shield's cache",
                             engine_->qualified("fused_cache.size")};
        if (*engine_->hybrid)
            plan.ram_domain = &hybrid_.emplace(kit::Scope(context_.registry(), "host.memory"), context_.power,
                                               kit::method<&dshield::Engine::open>(&*engine_));
    }

    void connect(Machine& machine) override {
        const memory::Protection& protection = *machine.host.dram_protection;
        if (!protection.scheme.detects_replay)
            throw kit::InputError("{}: D-Shield relies on secure memory; use {}",
                                  protection.scope.qualified("protection"),
                                  protection.schemes_with(&memory::IntegrityScheme::detects_replay));
        if (*machine.drives.front().geometry.spare_nsids != 1)
            throw kit::InputError(
                "ssd.spare_nsids: D-Shield takes one for its metadata, and leaves the host none; use 1");
        if (*machine.drives.front().lba_size != 512_B)
            throw kit::InputError("ssd.lba_size: D-Shield protects sectors of 512 bytes; use 512B");
        memory::Controller& controller = *machine.host.dram_controller;
        engine_->units = &controller.engine()->units;
        engine_->ram = {BOARD_RAM, BOARD_RAM + controller.capacity()};
    }

    bool needs_kernel() const override { return false; }

private:
    kit::Context& context_;
    const memory::Policies& policies_;
    std::optional<dshield::Engine> engine_;
    std::optional<dshield::HybridDomain> hybrid_;
};

} // namespace

std::shared_ptr<Refit> fit_dshield(kit::Context& context, const memory::Policies& policies) {
    return std::make_shared<DShield>(context, policies);
}

} // namespace coffer::machines
