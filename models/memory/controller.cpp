#include "models/memory/controller.hpp"

#include "models/kit/parallel.hpp"

namespace coffer::memory {

Controller::Controller(const sc_core::sc_module_name& name, kit::Context& context, const Plan& plan)
    : Device(name, context), latency(*this, "latency", plan.latency, {1ns, 10us}, "Through the controller"),
      link("link", context, plan.layout, plan.link), queue(*this, link, plan.domain), domain_(plan.domain) {
    if (plan.protection != nullptr && *plan.protection->scheme != Protection::Scheme::none) {
        engine_.emplace(*this, *plan.protection, link, queue, observer, plan.make_freshness);
        lost_.emplace(*this);
    }
    queue.became_durable = [this](const Tuple& tuple) {
        if (tuple.lines > 0)
            observer->persisted();
    };
}

void Controller::power_on() {
    recovery_time_ = {};
    if (engine_)
        spawn(recover());
}

kit::Task Controller::recover() {
    const Time began = kit::now();
    kit::Cursor at = cursor();
    co_await at.yield(); // Until the modules too have heard of the power.
    co_await engine_->start(at);
    co_await queue.drained(at);
    recovery_time_ = at.now() - began;
    co_await at.sync();
    *recovered_ = true;
}

bool Controller::accept(kit::Payload& payload) const {
    if (!kit::accept_within(payload, link.layout().capacity()))
        return false;
    if (payload.get_data_length() != line_size || payload.get_address() % line_size != 0)
        payload.set_response_status(tlm::TLM_BURST_ERROR_RESPONSE);
    else if (!is_ready())
        payload.set_response_status(tlm::TLM_GENERIC_ERROR_RESPONSE);
    return payload.is_response_ok();
}

kit::Task Controller::serve(kit::Payload& payload, kit::Cursor& at) {
    if (!accept(payload))
        co_return;
    PlacedBlock line{payload.get_address()};
    Alarm alarm;
    if (payload.is_write()) {
        std::ranges::copy(kit::data_of(payload), bytes_of(line.block).begin());
        co_await write(line, alarm, at);
    } else {
        co_await read(line, alarm, at);
        std::ranges::copy(bytes_of(line.block), kit::data_of(payload).begin());
    }
    if (!alarm.empty()) {
        payload.set_response_status(tlm::TLM_GENERIC_ERROR_RESPONSE);
        observer->alarmed(line.address, alarm);
    }
    co_await at.until(at.now());
}

kit::Task Controller::read(PlacedBlock& line, Alarm& alarm, kit::Cursor& at) {
    ++reads;
    co_await live_->reading.take(at);
    at.advance_to(at.now() + *latency);
    if (lost_ && lost_->contains(line.address))
        alarm = "its last write was refused";
    else if (engine_)
        co_await engine_->read(line.address, line.block, alarm, at);
    else
        co_await queue.read(line.address, line.block, at);
    if (alarm.empty())
        observer->read(line);
    co_await at.until(at.now());
    live_->reading.give(at.now());
}

kit::Task Controller::write(const PlacedBlock& line, Alarm& alarm, kit::Cursor& at) {
    ++writes;
    co_await queue.take_place(at);
    at.advance_to(at.now() + *latency);
    Time durable = at.now();
    if (engine_) {
        const kit::Branch early(at, [&](kit::Cursor& beside) { return engine_->prefetch(line.address, beside); });
        co_await live_->turn.take(at);
        co_await early.join(at);
        co_await engine_->write(line.address, line.block, alarm, durable, at);
        live_->turn.give(at.now());
    } else {
        observer->wrote(line);
        durable = queue.post(Tuple{{line}, 1, std::nullopt, durable});
    }

    if (!alarm.empty())
        refuse(line.address, at);
    else if (lost_ && lost_->contains(line.address))
        spawn(regain(line.address, durable));
    at.advance_to(durable);
}

void Controller::refuse(std::uint64_t line, kit::Cursor& at) {
    ++live_->refusals;
    power().carry([&] { lost_->mark(line, true); });
    queue.give_place_back(at.now());
}

kit::Task Controller::regain(std::uint64_t line, Time durable) {
    kit::Change change{"lost line's repair", durable, durable, [this, line, refusals = live_->refusals] {
                           if (live_->refusals == refusals) // Or else a later write of it may have been refused.
                               lost_->mark(line, false);
                       }};
    co_await power().apply(std::move(change));
}

bool Controller::debug(kit::Payload& payload) {
    if (!accept(payload))
        return false;
    Block block;
    const std::uint64_t line = payload.get_address();
    if (payload.is_write()) { // Only where it has nothing to encrypt, persist or keep in order.
        std::ranges::copy(kit::data_of(payload), bytes_of(block).begin());
        return !engine_ && domain_ == WriteQueue::Domain::none && queue.find(line) == nullptr &&
               link.debug(tlm::TLM_WRITE_COMMAND, line, block);
    }
    const bool found = engine_ ? engine_->peek(line, block) : queue.peek(line, block);
    std::ranges::copy(bytes_of(block), kit::data_of(payload).begin());
    return found;
}

} // namespace coffer::memory
