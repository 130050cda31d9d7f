#pragma once

#include "models/nvme/front_end.hpp"
#include "models/ssd/system_control.hpp"

namespace coffer::ssd {

/// The NVMe front end with firmware behind it: its slots are in DRAM, and all that it has to say is an event.
class NvmeFrontEnd : public nvme::FrontEnd {
public:
    NvmeFrontEnd(const sc_core::sc_module_name& name, kit::Context& context, pcie::Link& link, SystemControl& system,
                 unsigned slots);

    kit::RegisterBank registers{*this, "registers"};
    kit::InitiatorPort bus{*this, "bus"};
    kit::TargetPort to_host{*this, "to_host", 64, {.serve = kit::method<&pcie::Endpoint::master>(&endpoint)}};

private:
    struct Volatile {
        std::uint64_t slots_base = 0, queue_base = 0;
    };

    kit::TaskOf<bool> store(unsigned slot, const nvme_command& command, kit::Cursor& at) override;
    void arrived(unsigned queue, unsigned slot) override {
        system_.post(SSD_EVENT_COMMAND, queue, slot, flow_in(slot));
    }
    void noticed(std::uint32_t notices) override { system_.notice(notices); }

    SystemControl& system_;
    kit::Powered<Volatile> set_{power()};
};

} // namespace coffer::ssd
