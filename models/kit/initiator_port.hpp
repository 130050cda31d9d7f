#pragma once

#include "models/kit/contention.hpp"
#include "models/kit/protocol_checker.hpp"

#include <optional>

namespace coffer::kit {

class TargetPort;

/// Sees the transactions that leave a port, and changes nothing. Loosely timed, their times may be ahead of `now()`.
class Monitor {
public:
    virtual ~Monitor() = default;
    virtual void began(const Payload& payload, Time time) = 0;
    /// `address` is the one that it began with.
    virtual void ended(const Payload& payload, std::uint64_t address, Time time) = 0;
};

/// A standard initiator socket that speaks blocking transport or the four-phase base protocol, as the cursor says.
class InitiatorPort : public tlm::tlm_initiator_socket<64>, public tlm::tlm_bw_transport_if<> {
public:
    InitiatorPort(const Device& owner, const std::string& name);

    /// Ends when the response has arrived. Any number may be in flight, and they may end in any order.
    Task transport(Payload& payload, Cursor& at);

    /// Debug transport: no time passes and nothing else changes. True if every byte was transferred.
    bool debug(Payload& payload) { return (*this)->transport_dbg(payload) == payload.get_data_length(); }
    std::optional<tlm::tlm_dmi> direct(std::uint64_t address);

    /// Called when the target revokes direct pointers.
    std::function<void(std::uint64_t first, std::uint64_t last)> revoked = [](std::uint64_t, std::uint64_t) {};

    Monitor* monitor = nullptr;

    tlm::tlm_sync_enum nb_transport_bw(Payload& payload, tlm::tlm_phase& phase, sc_core::sc_time& delay) final;

private:
    struct InFlight {
        Payload* payload;
        std::coroutine_handle<> waiter;
    };
    struct Volatile {
        Semaphore request_phase;
        Payload* requesting = nullptr;
        Time request_ended{};
        std::vector<InFlight> in_flight;
    };

    Task carry(Payload& payload, Cursor& at);
    Task carry_monitored(Payload& payload, Cursor& at);
    Task four_phase(Payload& payload, Cursor& at);
    tlm::tlm_sync_enum send(Payload& payload, tlm::tlm_phase& phase, sc_core::sc_time& delay);
    tlm::tlm_sync_enum receive(Payload& payload, const tlm::tlm_phase& phase, const sc_core::sc_time& delay);
    void end_request(const Payload& payload, const sc_core::sc_time& delay);

    void invalidate_direct_mem_ptr(sc_dt::uint64 first, sc_dt::uint64 last) override { revoked(first, last); }

    void end_of_elaboration() override;

    ProtocolChecker checker_;
    /// The socket at the other end, if it is one of ours. The same calls then need not go through a virtual base.
    TargetPort* peer_ = nullptr;
    Scheduler& scheduler_;
    Powered<Volatile> live_;
};

} // namespace coffer::kit
