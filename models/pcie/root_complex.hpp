#pragma once

#include "models/kit/registers.hpp"
#include "models/pcie/link.hpp"

namespace coffer::pcie {

/// Joins the host's bus to one link. Bus 0 has the host bridge as device 0 and the link's far end as device 1.
/// As on real machines, a read that nobody answers gives all ones, and such a write is dropped.
class RootComplex : public kit::Device {
public:
    static constexpr unsigned slot = 1;

    RootComplex(const sc_core::sc_module_name& name, kit::Context& context);

    Link link{"link", context()};
    kit::TargetPort ecam{*this,
                         "ecam",
                         1,
                         {.serve = std::bind_front(&RootComplex::configure, this),
                          .debug = std::bind_front(&RootComplex::debug_configuration, this)}};
    kit::TargetPort window{*this,
                           "window",
                           8,
                           {.serve = [this](auto& payload, auto& at) { return send(mmio_, payload, at); },
                            .debug = [this](auto& payload) { return mmio_.debug(payload); }}};
    kit::InitiatorPort& memory = link.dma.out;
    kit::LineOutput& interrupt = link.interrupt_out;

private:
    enum class Addressee { bridge, link, nobody };

    /// Leaves the payload with its offset in the addressee's configuration space.
    static Addressee route(kit::Payload& payload);
    kit::Task configure(kit::Payload& payload, kit::Cursor& at);
    bool debug_configuration(kit::Payload& payload);
    static kit::Task send(kit::InitiatorPort& port, kit::Payload& payload, kit::Cursor& at);

    kit::InitiatorPort config_{*this, "config"};
    kit::InitiatorPort mmio_{*this, "mmio"};
    kit::RegisterFile bridge_;
};

} // namespace coffer::pcie
