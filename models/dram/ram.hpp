#pragma once

#include "models/dram/volatile_cells.hpp"
#include "models/kit/reservation_table.hpp"

namespace coffer::memory {

/// Plain volatile memory with a fixed latency and one data bus, which cores may reach by direct pointers.
class Ram : public kit::Device {
public:
    Ram(const sc_core::sc_module_name& name, kit::Context& context, Bytes size, Hertz default_rate);

    kit::TargetPort port{*this,
                         "port",
                         16,
                         {.serve = kit::method<&Ram::serve>(this),
                          .debug = kit::method<&VolatileCells::transfer>(&cells_),
                          .direct = kit::method<&Ram::direct>(this)}};

    kit::Delay latency{
        *this, "latency", 40ns, {0ns, 10us}, "Time that this memory takes until the first data of a bus transaction"};
    kit::Param<Hertz> rate;
    kit::TimeCounter busy{*this, "busy_ns",
                          "Time for which this memory's data bus was busy; direct pointers do not use it"};

    std::uint64_t size() const { return cells_.bytes().size(); }
    ByteSpan bytes() const { return cells_.bytes(); }

private:
    static constexpr std::uint64_t bus_bytes = 8;

    kit::Task serve(kit::Payload& payload, kit::Cursor& at);
    bool direct(kit::Payload& payload, tlm::tlm_dmi& region);

    VolatileCells cells_;
    kit::Powered<kit::ReservationTable> data_bus_{power(), kit::ReservationTable(busy, 64)};
};

} // namespace coffer::memory
