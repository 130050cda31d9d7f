#include "models/kit/bridge.hpp"

namespace coffer::kit {

Bridge::Copy::Copy(const Payload& original, const Cursor& at)
    : data(original.get_data_length()), transaction(original.get_command(), original.get_address(), data),
      timing(at.timing()), time(at.now()) {
    (*transaction).deep_copy_from(original);
}

Bridge::Bridge(const sc_core::sc_module_name& name, Context& context, tlm::tlm_target_socket<64>& target)
    : Device(name, context),
      port(*this, "port", depth,
           {.serve = method<&Bridge::serve>(this),
            .debug = [this](Payload& payload) { return socket_->transport_dbg(payload) == payload.get_data_length(); },
            .direct = [this](Payload& payload,
                             tlm::tlm_dmi& region) { return socket_->get_direct_mem_ptr(payload, region); },
            .control = method<&Bridge::serve>(this)}) {
    socket_.register_nb_transport_bw(this, &Bridge::answered);
    socket_.register_invalidate_direct_mem_ptr(this, &Bridge::revoke);
    socket_.bind(target);
    sc_core::sc_spawn_options options;
    options.set_stack_size(1 << 20); // The target may go on into our models.
    sc_core::sc_spawn([this] { send_all(); }, "send", &options);
}

Task Bridge::serve(Payload& payload, Cursor& at) {
    const auto copy = unsent_.emplace_back(std::make_shared<Copy>(payload, at));
    queued_.notify();
    if (at.timing() == Timing::loose) {
        scheduler().block([&](std::function<void()> release) { copy->finished = std::move(release); });
        at.advance_to(copy->time);
    } else {
        struct Response : std::suspend_always {
            Copy* copy;
            Scheduler* scheduler;
            void await_suspend(std::coroutine_handle<> waiter) const {
                copy->finished = [*this, waiter] { scheduler->resume_at(copy->time, waiter); };
            }
        };
        co_await Response{{}, copy.get(), &scheduler()};
    }
    payload.update_original_from(*copy->transaction);
}

void Bridge::send_all() {
    for (;;) {
        while (unsent_.empty())
            wait(queued_);
        sent_.splice(sent_.end(), unsent_, unsent_.begin());
        const std::shared_ptr<Copy> copy = sent_.back();
        sc_core::sc_time delay = to_kernel(std::max(copy->time - now(), Time{}));
        if (copy->timing == Timing::approximate) {
            request(*copy, delay);
        } else {
            socket_->b_transport(*copy->transaction, delay);
            finish(*copy->transaction, delay);
        }
    }
}

/// Returns when the base protocol allows the next.
void Bridge::request(Copy& copy, sc_core::sc_time delay) {
    Payload& payload = *copy.transaction;
    requesting_ = &payload;
    tlm::tlm_phase phase = tlm::BEGIN_REQ;
    const tlm::tlm_sync_enum status = socket_->nb_transport_fw(payload, phase, delay);
    if (status != tlm::TLM_ACCEPTED) {
        if (status == tlm::TLM_COMPLETED)
            phase = tlm::BEGIN_RESP;
        answered(payload, phase, delay);
    }
    if (status == tlm::TLM_UPDATED && phase == tlm::BEGIN_RESP)
        socket_->nb_transport_fw(payload, phase = tlm::END_RESP, delay);
    wait(request_ended_);
}

tlm::tlm_sync_enum Bridge::answered(Payload& payload, tlm::tlm_phase& phase, sc_core::sc_time& delay) {
    if (is_ignorable(phase))
        return tlm::TLM_ACCEPTED;
    if (requesting_ == &payload) { // BEGIN_RESP implies END_REQ.
        requesting_ = nullptr;
        request_ended_.notify(delay);
    }
    if (phase != tlm::BEGIN_RESP)
        return tlm::TLM_ACCEPTED;
    finish(payload, delay);
    return tlm::TLM_COMPLETED;
}

void Bridge::finish(const Payload& payload, const sc_core::sc_time& delay) {
    std::erase_if(sent_, [&](const std::shared_ptr<Copy>& copy) {
        if (&*copy->transaction != &payload)
            return false;
        copy->time = now() + from_kernel(delay);
        if (copy->finished && power().is_on())
            copy->finished();
        return true;
    });
}

void Bridge::power_off() {
    unsent_.clear();
    for (const auto& copy : sent_)
        copy->finished = {};
}

} // namespace coffer::kit
