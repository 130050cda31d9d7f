#include "models/kit/target_port.hpp"

#include "models/kit/flow_label.hpp"
#include "models/kit/initiator_port.hpp"

namespace coffer::kit {

TargetPort::TargetPort(const Device& owner, const std::string& name, std::size_t depth, Behaviour behaviour)
    : tlm_target_socket(name.c_str()), live_(owner.power(), {Semaphore(depth), Semaphore(1)}),
      checker_(owner, this->name()), scheduler_(owner.scheduler()), behaviour_(std::move(behaviour)) {
    bind(static_cast<tlm::tlm_fw_transport_if<>&>(*this));
}

[[gnu::always_inline]] inline Task TargetPort::serve(Payload& payload, Cursor& at) const {
    const bool is_plain = payload.get_command() != tlm::TLM_IGNORE_COMMAND &&
                          payload.get_byte_enable_ptr() == nullptr &&
                          payload.get_streaming_width() >= payload.get_data_length();
    return is_plain ? behaviour_.serve(payload, at) : serve_unusual(payload, at);
}

[[gnu::noinline]] Task TargetPort::serve_unusual(Payload& payload, Cursor& at) const {
    if (payload.get_command() != tlm::TLM_IGNORE_COMMAND)
        payload.set_response_status(payload.get_byte_enable_ptr() != nullptr ? tlm::TLM_BYTE_ENABLE_ERROR_RESPONSE
                                                                             : tlm::TLM_BURST_ERROR_RESPONSE);
    else if (behaviour_.control)
        return behaviour_.control(payload, at);
    else
        payload.set_response_status(tlm::TLM_OK_RESPONSE);
    return {};
}

void TargetPort::b_transport(Payload& payload, sc_core::sc_time& delay) {
    checker_.watch_blocking(payload, delay, method<&TargetPort::serve_at_once>(this));
}

[[gnu::always_inline]] inline void TargetPort::serve_at_once(Payload& payload, sc_core::sc_time& delay) const {
    Cursor at(scheduler_, Timing::loose, now() + from_kernel(delay), FlowLabel::on(payload));
    const Task task = serve(payload, at);
    sc_assert(task.done());
    delay = to_kernel(at.now() - now());
}

tlm::tlm_sync_enum TargetPort::nb_transport_fw(Payload& payload, tlm::tlm_phase& phase, sc_core::sc_time& delay) {
    return checker_.watch(ProtocolChecker::Path::forward, payload, phase, delay, method<&TargetPort::receive>(this));
}

[[gnu::always_inline]] inline tlm::tlm_sync_enum TargetPort::receive(Payload& payload, tlm::tlm_phase& phase,
                                                                     const sc_core::sc_time& delay) {
    if (phase == tlm::END_RESP) {
        end_response(delay);
        return tlm::TLM_COMPLETED;
    }
    if (phase != tlm::BEGIN_REQ)
        return tlm::TLM_ACCEPTED;
    const bool admitted = live_->places.try_acquire();
    const Cursor at(scheduler_, Timing::approximate, now() + from_kernel(delay), FlowLabel::on(payload));
    Task served = four_phase(payload, at, admitted);
    phase = served.done() ? tlm::BEGIN_RESP : admitted ? tlm::END_REQ : tlm::BEGIN_REQ;
    scheduler_.spawn(std::move(served));
    return admitted ? tlm::TLM_UPDATED : tlm::TLM_ACCEPTED;
}

/// The backward path may not be used from within the forward call. So this either suspends before it sends anything,
/// or ends at once and leaves BEGIN_RESP to the return path.
Task TargetPort::four_phase(Payload& payload, Cursor at, bool admitted) {
    sc_core::sc_time delay;
    bool is_in_call = admitted && at.now() == now();
    if (!is_in_call)
        co_await at.yield();
    if (!admitted) {
        co_await live_->places.acquire();
        co_await at.until(live_->response_ended); // The place is free only from END_RESP's annotated time.
        send(payload, tlm::END_REQ, delay);
    }
    const Task served = serve(payload, at);
    is_in_call &= served.done();
    co_await served;
    if (is_in_call && std::max(at.now(), live_->response_ended) == now() && live_->response_phase.try_acquire())
        co_return;
    if (is_in_call)
        co_await at.yield();
    co_await live_->response_phase.acquire();
    co_await at.until(live_->response_ended);
    if (send(payload, tlm::BEGIN_RESP, delay) != tlm::TLM_ACCEPTED)
        end_response(delay);
}

tlm::tlm_sync_enum TargetPort::send(Payload& payload, tlm::tlm_phase phase, sc_core::sc_time& delay) {
    return checker_.watch(ProtocolChecker::Path::backward, payload, phase, delay, [this](auto&... call) {
        return peer_ != nullptr ? peer_->nb_transport_bw(call...) : (*this)->nb_transport_bw(call...);
    });
}

void TargetPort::end_of_elaboration() {
    peer_ = dynamic_cast<InitiatorPort*>(operator->());
}

void TargetPort::end_response(const sc_core::sc_time& delay) {
    live_->response_ended = now() + from_kernel(delay);
    live_->response_phase.release(scheduler_);
    live_->places.release(scheduler_);
}

unsigned TargetPort::transport_dbg(Payload& payload) {
    const bool moves_data = payload.get_command() != tlm::TLM_IGNORE_COMMAND && payload.get_data_length() > 0;
    return moves_data && behaviour_.debug && behaviour_.debug(payload) ? payload.get_data_length() : 0;
}

bool TargetPort::get_direct_mem_ptr(Payload& payload, tlm::tlm_dmi& region) {
    return behaviour_.direct && behaviour_.direct(payload, region);
}

} // namespace coffer::kit
