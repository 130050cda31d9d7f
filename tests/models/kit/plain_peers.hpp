#pragma once

#include "tests/support/stand_ins.hpp"

namespace coffer::test {

/// One end of a socket that uses nothing of the kit's, so that a test can play any protocol by hand, right or wrong.
struct PlainPeer : sc_core::sc_module {
    struct Call {
        kit::Payload* payload;
        tlm::tlm_phase phase;
        Time time; ///< With the annotated delay
    };
    struct Reply {
        tlm::tlm_sync_enum status;
        tlm::tlm_phase phase;
        Time delay;
    };

    explicit PlainPeer(const sc_core::sc_module_name& name) : sc_module(name) {}

    std::vector<Call> calls;
    std::function<tlm::tlm_sync_enum(kit::Payload&, tlm::tlm_phase&, sc_core::sc_time&)> on_call;

    /// Answers every later call alike. With a phase or a delay, it returns those instead of the caller's.
    void answer(tlm::tlm_sync_enum status, tlm::tlm_phase next = {}, std::optional<Time> annotated = {},
                tlm::tlm_response_status response = tlm::TLM_OK_RESPONSE) {
        on_call = [=](kit::Payload& payload, tlm::tlm_phase& phase, sc_core::sc_time& delay) {
            if (phase == tlm::END_RESP)
                return tlm::TLM_COMPLETED;
            payload.set_response_status(response);
            phase = next == tlm::UNINITIALIZED_PHASE ? phase : next;
            delay = annotated ? kit::to_kernel(*annotated) : delay;
            return status;
        };
    }

protected:
    tlm::tlm_sync_enum receive(kit::Payload& payload, tlm::tlm_phase& phase, sc_core::sc_time& delay) {
        calls.push_back({&payload, phase, now() + kit::from_kernel(delay)});
        return on_call ? on_call(payload, phase, delay) : tlm::TLM_ACCEPTED;
    }
};

struct PlainTarget : PlainPeer, tlm::tlm_fw_transport_if<> {
    explicit PlainTarget(const sc_core::sc_module_name& name) : PlainPeer(name) { socket.bind(*this); }

    tlm::tlm_target_socket<64> socket{"socket"};
    std::function<void(kit::Payload&, sc_core::sc_time&)> on_blocking;

    /// Sends a phase of the transaction that came in the given call.
    Reply send(std::size_t call, tlm::tlm_phase phase, Time after = {},
               tlm::tlm_response_status response = tlm::TLM_OK_RESPONSE) {
        kit::Payload& payload = *calls.at(call).payload;
        if (phase == tlm::BEGIN_RESP)
            payload.set_response_status(response);
        sc_core::sc_time delay = kit::to_kernel(after);
        const tlm::tlm_sync_enum status = socket->nb_transport_bw(payload, phase, delay);
        return {status, phase, kit::from_kernel(delay)};
    }

    tlm::tlm_sync_enum nb_transport_fw(kit::Payload& payload, tlm::tlm_phase& phase, sc_core::sc_time& delay) override {
        return receive(payload, phase, delay);
    }
    void b_transport(kit::Payload& payload, sc_core::sc_time& delay) override { on_blocking(payload, delay); }
    unsigned transport_dbg(kit::Payload&) override { return 0; }
    bool get_direct_mem_ptr(kit::Payload&, tlm::tlm_dmi&) override { return false; }
};

struct PlainInitiator : PlainPeer, tlm::tlm_bw_transport_if<> {
    explicit PlainInitiator(const sc_core::sc_module_name& name) : PlainPeer(name) { socket.bind(*this); }

    tlm::tlm_initiator_socket<64> socket{"socket"};

    /// A fresh payload for a read of eight bytes.
    kit::Payload& read(std::uint64_t address) {
        return *transactions_.emplace_back(tlm::TLM_READ_COMMAND, address, bytes_of(words_.emplace_back()));
    }

    Reply send(kit::Payload& payload, tlm::tlm_phase phase, Time after = {}) {
        sc_core::sc_time delay = kit::to_kernel(after);
        const tlm::tlm_sync_enum status = socket->nb_transport_fw(payload, phase, delay);
        return {status, phase, kit::from_kernel(delay)};
    }

    /// Returns the delay that comes back.
    Time send_blocking(kit::Payload& payload, Time after = {}) {
        sc_core::sc_time delay = kit::to_kernel(after);
        socket->b_transport(payload, delay);
        return kit::from_kernel(delay);
    }

    tlm::tlm_sync_enum nb_transport_bw(kit::Payload& payload, tlm::tlm_phase& phase, sc_core::sc_time& delay) override {
        return receive(payload, phase, delay);
    }
    void invalidate_direct_mem_ptr(sc_dt::uint64, sc_dt::uint64) override {}

private:
    std::deque<std::uint64_t> words_;
    std::deque<kit::Transaction> transactions_;
};

/// A phase beyond the base protocol's four, which whoever does not know it must ignore.
inline const tlm::tlm_phase& ignorable_phase() {
    static const struct Ignorable : tlm::tlm_phase {
        Ignorable() : tlm_phase(typeid(Ignorable), "IGNORABLE") {}
    } phase;
    return phase;
}

/// An access to address N takes N nanoseconds.
inline Time address_as_latency(std::uint64_t address) {
    return 1ns * static_cast<std::int64_t>(address);
}

/// Our initiator port, facing a plain target.
struct FacingTarget : Simulation {
    explicit FacingTarget(kit::Timing timing = kit::Timing::approximate) : Simulation(timing) {
        core.port.bind(target.socket);
    }

    Requester core{"core", context};
    PlainTarget target{"target"};
};

/// Our target port, facing a plain initiator.
struct FacingInitiator : Simulation {
    explicit FacingInitiator(std::size_t depth = 2) : memory("memory", context, depth) {
        initiator.socket.bind(memory.port);
        memory.latency = address_as_latency;
    }

    Memory memory;
    PlainInitiator initiator{"initiator"};
};

} // namespace coffer::test
