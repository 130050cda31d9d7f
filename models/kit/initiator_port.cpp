#include "models/kit/initiator_port.hpp"

#include "models/kit/flow_label.hpp"
#include "models/kit/target_port.hpp"

namespace coffer::kit {

InitiatorPort::InitiatorPort(const Device& owner, const std::string& name)
    : tlm_initiator_socket(name.c_str()), checker_(owner, this->name()), scheduler_(owner.scheduler()),
      live_(owner.power()) {
    bind(static_cast<tlm::tlm_bw_transport_if<>&>(*this));
}

void InitiatorPort::end_of_elaboration() {
    peer_ = dynamic_cast<TargetPort*>(operator->());
}

[[gnu::flatten]] Task InitiatorPort::transport(Payload& payload, Cursor& at) {
    if (monitor != nullptr) [[unlikely]]
        return carry_monitored(payload, at);
    return carry(payload, at);
}

[[gnu::noinline]] Task InitiatorPort::carry_monitored(Payload& payload, Cursor& at) {
    Monitor& watching = *monitor;
    const std::uint64_t address = payload.get_address();
    watching.began(payload, at.now());
    co_await carry(payload, at);
    watching.ended(payload, address, at.now());
}

inline Task InitiatorPort::carry(Payload& payload, Cursor& at) {
    if (at.flow() != 0) [[unlikely]]
        FlowLabel::put_on(payload, at.flow());
    if (at.timing() == Timing::approximate)
        return four_phase(payload, at);
    sc_core::sc_time delay = to_kernel(at.now() - now());
    checker_.watch_blocking(payload, delay, [this](auto&... call) {
        peer_ != nullptr ? peer_->b_transport(call...) : (*this)->b_transport(call...);
    });
    at.advance_to(now() + from_kernel(delay));
    return {};
}

std::optional<tlm::tlm_dmi> InitiatorPort::direct(std::uint64_t address) {
    const auto probe = Transaction::read(address, {});
    tlm::tlm_dmi region;
    return (*this)->get_direct_mem_ptr(*probe, region) ? std::optional(region) : std::nullopt;
}

[[gnu::noinline]] Task InitiatorPort::four_phase(Payload& payload, Cursor& at) {
    co_await at.sync();
    co_await live_->request_phase.acquire();
    co_await at.until(live_->request_ended);
    live_->requesting = &payload;

    tlm::tlm_phase phase = tlm::BEGIN_REQ;
    sc_core::sc_time delay;
    const tlm::tlm_sync_enum status = send(payload, phase, delay);
    if (status != tlm::TLM_ACCEPTED)
        end_request(payload, delay);

    if (status == tlm::TLM_COMPLETED || phase == tlm::BEGIN_RESP) { // The response came by the return path.
        if (status != tlm::TLM_COMPLETED)
            send(payload, phase = tlm::END_RESP, delay);
        co_await at.wait(from_kernel(delay));
        co_return;
    }

    struct Response : std::suspend_always {
        Volatile* port;
        Payload* payload;
        void await_suspend(std::coroutine_handle<> waiter) const { port->in_flight.push_back({payload, waiter}); }
    };
    co_await Response{{}, &*live_, &payload};
}

tlm::tlm_sync_enum InitiatorPort::send(Payload& payload, tlm::tlm_phase& phase, sc_core::sc_time& delay) {
    return checker_.watch(ProtocolChecker::Path::forward, payload, phase, delay, [this](auto&... call) {
        return peer_ != nullptr ? peer_->nb_transport_fw(call...) : (*this)->nb_transport_fw(call...);
    });
}

void InitiatorPort::end_request(const Payload& payload, const sc_core::sc_time& delay) {
    if (live_->requesting != &payload)
        return;
    live_->requesting = nullptr;
    live_->request_ended = now() + from_kernel(delay);
    live_->request_phase.release(scheduler_);
}

tlm::tlm_sync_enum InitiatorPort::nb_transport_bw(Payload& payload, tlm::tlm_phase& phase, sc_core::sc_time& delay) {
    return checker_.watch(ProtocolChecker::Path::backward, payload, phase, delay,
                          method<&InitiatorPort::receive>(this));
}

tlm::tlm_sync_enum InitiatorPort::receive(Payload& payload, const tlm::tlm_phase& phase,
                                          const sc_core::sc_time& delay) {
    if (is_ignorable(phase))
        return tlm::TLM_ACCEPTED;
    end_request(payload, delay); // BEGIN_RESP implies END_REQ.
    const auto found = std::ranges::find(live_->in_flight, &payload, &InFlight::payload);
    if (phase != tlm::BEGIN_RESP || found == live_->in_flight.end())
        return tlm::TLM_ACCEPTED;
    scheduler_.resume_at(now() + from_kernel(delay), found->waiter);
    *found = live_->in_flight.back();
    live_->in_flight.pop_back();
    return tlm::TLM_COMPLETED;
}

} // namespace coffer::kit
