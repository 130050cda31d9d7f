#pragma once

#include "models/kit/target_port.hpp"

#include <tlm_utils/simple_initiator_socket.h>

#include <list>

namespace coffer::kit {

/// Stands before a target that knows nothing of the machine's power, such as someone else's model.
///
/// A cut destroys our side of a transaction, with its data and its thread. So the target is given a copy, from a thread
/// that no cut restarts, and finishes it as if nothing had happened.
class Bridge : public Device {
public:
    Bridge(const sc_core::sc_module_name& name, Context& context, tlm::tlm_target_socket<64>& target);

    TargetPort port;

private:
    static constexpr std::size_t depth = 64;

    struct Copy {
        Copy(const Payload& original, const Cursor& at);

        std::vector<std::uint8_t> data;
        Transaction transaction;
        Timing timing;
        Time time;                      ///< Of its start, and then of its end
        std::function<void()> finished; ///< None once a cut has orphaned it
    };

    Task serve(Payload& payload, Cursor& at);
    [[noreturn]] void send_all();
    void request(Copy& copy, sc_core::sc_time delay);
    tlm::tlm_sync_enum answered(Payload& payload, tlm::tlm_phase& phase, sc_core::sc_time& delay);
    void finish(const Payload& payload, const sc_core::sc_time& delay);
    void revoke(sc_dt::uint64 first, sc_dt::uint64 last) { port->invalidate_direct_mem_ptr(first, last); }
    void power_off() override;

    tlm_utils::simple_initiator_socket<Bridge, 64> socket_{"socket"};
    std::list<std::shared_ptr<Copy>> unsent_, sent_;
    const Payload* requesting_ = nullptr;
    sc_core::sc_event queued_, request_ended_;
};

} // namespace coffer::kit
