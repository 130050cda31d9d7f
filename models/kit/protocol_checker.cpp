#include "models/kit/protocol_checker.hpp"

namespace coffer::kit {

ProtocolChecker::ProtocolChecker(const Device& owner, std::string socket)
    : context_(owner.context()), socket_(std::move(socket)), enabled_(*context_.check_protocol) {
    if (enabled_)
        live_ = std::make_unique<Powered<Volatile>>(owner.power());
}

bool ProtocolChecker::require(bool condition, std::string_view rule) const {
    if (!condition)
        context_.fault(fmt::format("TLM base protocol broken at {}: {}", socket_, rule));
    return condition;
}

void ProtocolChecker::check_request(const Payload& payload) const {
    require(payload.get_command() == tlm::TLM_IGNORE_COMMAND ||
                (payload.get_data_ptr() != nullptr && payload.get_data_length() > 0),
            "a payload without data");
    require(payload.get_response_status() == tlm::TLM_INCOMPLETE_RESPONSE, "a request that has a response status");
}

void ProtocolChecker::begin(const Payload& payload, Time time) {
    require(!(*live_)->open.contains(&payload), "BEGIN_REQ for a transaction that is in flight");
    require((*live_)->requesting == nullptr, "BEGIN_REQ before the END_REQ of the previous request");
    require(payload.has_mm() && payload.get_ref_count() > 0, "a payload that no memory manager holds");
    check_request(payload);
    (*live_)->requesting = &payload;
    (*live_)->open[&payload] = {tlm::BEGIN_REQ, time, payload.get_command(), payload.get_data_ptr(),
                                payload.get_data_length()};
}

void ProtocolChecker::step(Path path, const Payload& payload, const tlm::tlm_phase& phase,
                           const sc_core::sc_time& delay) {
    const Time time = now() + from_kernel(delay);
    const bool from_initiator = phase == tlm::BEGIN_REQ || phase == tlm::END_RESP;
    require(from_initiator == (path == Path::forward), "a phase on the wrong path");
    if (phase == tlm::BEGIN_REQ)
        return begin(payload, time);

    const auto found = (*live_)->open.find(&payload);
    if (!require(found != (*live_)->open.end(), "a phase of a transaction that is not in flight"))
        return;
    Open& open = found->second;
    require(time >= open.time, "a phase annotated earlier than the one before it");
    require(open.command == payload.get_command() && open.data == payload.get_data_ptr() &&
                open.length == payload.get_data_length(),
            "the command, data pointer or length changed in flight");
    const tlm::tlm_phase previous = std::exchange(open.phase, phase);
    open.time = time;
    if ((*live_)->requesting == &payload)
        (*live_)->requesting = nullptr;

    if (phase == tlm::END_REQ) {
        require(previous == tlm::BEGIN_REQ, "END_REQ out of order");
    } else if (phase == tlm::BEGIN_RESP) {
        require(previous != tlm::BEGIN_RESP, "BEGIN_RESP twice");
        require((*live_)->responding == nullptr, "BEGIN_RESP before the END_RESP of the previous response");
        require(payload.get_response_status() != tlm::TLM_INCOMPLETE_RESPONSE, "a response without a status");
        (*live_)->responding = &payload;
    } else {
        require(previous == tlm::BEGIN_RESP, "END_RESP before BEGIN_RESP");
        close(payload);
    }
}

ProtocolChecker::Call ProtocolChecker::enter(Path path, Payload& payload, const tlm::tlm_phase& phase,
                                             const sc_core::sc_time& delay) {
    require(!std::exchange((*live_)->in_call, true), "nb_transport from within a call on the other path");
    if (is_ignorable(phase))
        require((*live_)->open.contains(&payload), "an ignorable phase of a transaction that is not in flight");
    else
        step(path, payload, phase, delay);
    const bool managed = payload.has_mm() && payload.get_ref_count() > 0;
    if (managed)
        payload.acquire();
    return {path, phase, delay, managed};
}

void ProtocolChecker::leave(const Call& sent, Payload& payload, tlm::tlm_sync_enum status, const tlm::tlm_phase& phase,
                            const sc_core::sc_time& delay) {
    (*live_)->in_call = false;
    if (status == tlm::TLM_ACCEPTED) {
        require(phase == sent.phase && delay == sent.delay, "TLM_ACCEPTED with a changed phase or delay");
    } else if (status == tlm::TLM_COMPLETED) {
        require(payload.get_response_status() != tlm::TLM_INCOMPLETE_RESPONSE, "TLM_COMPLETED without a status");
        require(delay >= sent.delay, "TLM_COMPLETED with a shorter delay than the call's");
        close(payload);
    } else if (require(!is_ignorable(phase), "TLM_UPDATED with an ignorable phase")) {
        step(sent.path == Path::forward ? Path::backward : Path::forward, payload, phase, delay);
    }
    if (sent.holds_payload)
        payload.release();
}

Time ProtocolChecker::enter_blocking(const Payload& payload, const sc_core::sc_time& delay) const {
    require(!(*live_)->open.contains(&payload), "b_transport for a transaction that is in flight");
    check_request(payload);
    return now() + from_kernel(delay);
}

void ProtocolChecker::leave_blocking(Time began, const Payload& payload, const sc_core::sc_time& delay) const {
    require(payload.get_response_status() != tlm::TLM_INCOMPLETE_RESPONSE, "b_transport returned without a status");
    require(now() + from_kernel(delay) >= began, "b_transport ended earlier than it began");
}

void ProtocolChecker::close(const Payload& payload) {
    (*live_)->open.erase(&payload);
    for (const Payload** channel : {&(*live_)->requesting, &(*live_)->responding})
        if (*channel == &payload)
            *channel = nullptr;
}

} // namespace coffer::kit
