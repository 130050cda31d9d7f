#pragma once

#include "models/kit/initiator_port.hpp"
#include "models/kit/recycler.hpp"
#include "models/kit/reservation_table.hpp"
#include "models/kit/target_port.hpp"
#include "models/pcie/connector.hpp"

#include <array>

namespace coffer::pcie {

/// Marks the write that is an MSI-X message.
struct InterruptMessage : kit::Extension<InterruptMessage> {};

/// A PCI Express link: two wires, each carrying one packet at a time. A transaction is cut into packets of at most
/// the maximum payload, and pays the framing of each. A read crosses twice, as requests and then as completions.
class Link : public kit::Device {
public:
    using Direction = kit::Tap::Direction;

    /// One kind of traffic, from its requester's end to its completer's.
    struct Path {
        Path(Link& link, const std::string& name, Direction towards, bool posts_writes);

        kit::TargetPort in;
        kit::InitiatorPort out;
        Direction direction;
        bool posted; ///< The requester of a write goes on as soon as it is on the wire
        kit::Probe traffic;
    };

    Link(const sc_core::sc_module_name& name, kit::Context& context, std::string tap_name = "pcie");

    Path config{*this, "config", Direction::downstream, false};
    Path mmio{*this, "mmio", Direction::downstream, true};
    Path dma{*this, "dma", Direction::upstream, false};
    kit::LineInput interrupt_in{[this](bool level) { spawn(carry_interrupt(level)); }};
    kit::LineOutput interrupt_out{*this, "interrupt_out"};
    kit::LineOutput lost{*this, "lost"}; ///< High while the link is down

    kit::Number generation{
        *this, "generation", 3, {1, 5}, "PCIe generation, which gives each lane 2.5, 5, 8, 16 or 32 GT/s"};
    kit::Number lanes{*this, "lanes", 4, {1, 16}, "Width of the PCIe link: 1, 2, 4, 8 or 16 lanes"};
    kit::Param<Bytes> max_payload{
        *this, "max_payload", 256_B, {128_B, 4_KiB}, "Largest payload of a PCIe packet; a power of two"};
    kit::Param<Bytes> max_read{
        *this, "max_read", 512_B, {128_B, 4_KiB}, "Most data that a PCIe read request asks for; a power of two"};
    kit::Param<Bytes> overhead{*this,
                               "overhead",
                               24_B,
                               {0_B, 128_B},
                               "Bytes that each PCIe packet adds for its header, sequence number, CRC and framing"};
    kit::Delay latency{
        *this, "latency", 150ns, {0ns, 100us}, "Time to cross the PCIe link one way, through both ends' link layers"};

    kit::Counter downstream_bytes{*this, "downstream_bytes", "bytes",
                                  "Bytes sent over the PCIe link to the drive, with the packets' overhead"};
    kit::Counter upstream_bytes{*this, "upstream_bytes", "bytes",
                                "Bytes sent over the PCIe link to the host, with the packets' overhead"};
    kit::TimeCounter busy{*this, "busy_ns", "Time for which the PCIe link was busy, summed over both directions"};

    LinkStatus status() { return {*generation, *lanes, *max_payload, &lost}; }
    /// The connector of the function at its far end, as the link passes it on.
    Connector connector() { return {&config.in, &mmio.in, &dma.out, &interrupt_out, status()}; }
    void attach(const Connector& function);

    void set_connected(bool connected);

    /// A probe here sees the data of each memory transaction as it crosses.
    kit::Tap tap;

private:
    static constexpr std::size_t tags = 32; ///< Requests outstanding on a path

    struct Volatile {
        std::array<kit::ReservationTable, 2> wires;
        Time pin_changes{}; ///< Last, at the host's end
        bool down = false;
    };

    kit::Task carry(Path& path, kit::Payload& payload, kit::Cursor& at);
    kit::Task carry_read(Path& path, kit::Payload& payload, kit::Cursor& at);
    kit::Task carry_write(Path& path, kit::Payload& payload, kit::Cursor& at);
    kit::Task post(Path& path, std::uint64_t address, kit::ByteCopy data, kit::Cursor at);
    kit::Task arrive(Path& path, kit::Payload& payload, kit::Cursor& at);
    kit::Task carry_interrupt(bool level);
    void show(const Path& path, Direction direction, std::uint64_t address, ByteSpan data) const;
    /// Puts packets on a wire, and returns when the last has left.
    Time send(Direction direction, Time earliest, std::uint64_t packets, std::uint64_t data_bytes);

    Hertz byte_rate_;
    kit::Powered<Volatile> live_{power(),
                                 {{{kit::ReservationTable(busy, 2 * tags), kit::ReservationTable(busy, 2 * tags)}}}};
};

} // namespace coffer::pcie
