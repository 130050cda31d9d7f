#include "models/schemes/fsencr/control.hpp"
#include "platform/machines/machine.hpp"
#include "platform/machines/schemes.hpp"

namespace coffer::machines {
namespace {

class FsEncr : public Refit {
public:
    explicit FsEncr(kit::Context& context) : context_(context) {}

    memory::KeyDomain* make_key_domain(const memory::Protection& protection) override {
        const kit::Choice is_fitted(
            protection.scope, "files.encryption", false, {"none", "fsencr"},
            "Whether the memory controller gives the lines of files a second pad, under each file's key",
            kit::Shapes::storage);
        return *is_fitted ? &domain_.emplace(context_.power, protection) : nullptr;
    }

    void plan_host(HostPlan& plan) override {
        if (!domain_)
            return;
        plan.registers.push_back(
            {"FsEncr", BOARD_FSENCR, BOARD_DEVICE_SIZE, &control_.emplace("fsencr", *domain_).registers});
        plan.nodes.push_back({"fsencr", "coffer,fsencr", BOARD_FSENCR, BOARD_DEVICE_SIZE});
    }

    void connect(Machine& machine) override {
        if (!control_)
            return;
        control_->clean_caches = kit::method<&memory::Caches::clean_held_up>(&*machine.host.caches);
        machine.host.secure_erase->guards.push_back(&*control_);
    }

    bool needs_kernel() const override { return false; }

private:
    kit::Context& context_;
    std::optional<fsencr::FileDomain> domain_;
    std::optional<fsencr::Control> control_;
};

} // namespace

std::shared_ptr<Refit> fit_fsencr(kit::Context& context) {
    return std::make_shared<FsEncr>(context);
}

} // namespace coffer::machines
