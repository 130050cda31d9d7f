#pragma once

#include "models/kit/target_port.hpp"

namespace coffer::memory {

/// Plain volatile memory with a fixed latency and one data bus. It is all zeros at power-on, and takes the host's
/// memory only where it was touched.
class Ram : public kit::Device {
public:
    Ram(const sc_core::sc_module_name& name, kit::Context& context, Bytes size, Hertz usual_rate);
    ~Ram() override;

    kit::TargetPort port{*this,
                         "port",
                         16,
                         {.serve = std::bind_front(&Ram::serve, this),
                          .debug = std::bind_front(&Ram::transfer, this),
                          .direct = std::bind_front(&Ram::direct, this)}};

    kit::Param<Time> latency{*this, "latency", 40ns, {0ns, 10us}, "Until the first data of a bus transaction"};
    kit::Param<Hertz> rate;

    std::uint64_t size() const { return cells_.size(); }

private:
    static constexpr std::uint64_t bus_bytes = 8;

    kit::Task serve(kit::Payload& payload, kit::Cursor& at);
    bool transfer(kit::Payload& payload);
    bool direct(kit::Payload& payload, tlm::tlm_dmi& region);
    void power_off() override;

    ByteSpan cells_;
    kit::Powered<kit::Server> data_bus_{power()};
};

} // namespace coffer::memory
