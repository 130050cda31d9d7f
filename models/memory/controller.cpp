#include "models/memory/controller.hpp"

#include "models/kit/parallel.hpp"

namespace coffer::memory {
namespace {

std::uint64_t spill_size(const Controller::Plan& plan) {
    const Protection* protection = plan.engine.protection;
    return protection && protection->files ? protection->files->spill_bytes() * plan.layout.modules() : 0;
}

} // namespace

Controller::Controller(const sc_core::sc_module_name& name, kit::Context& context, const Plan& plan)
    : Device(name, context), latency(*this, "latency", plan.latency, {1ns, 10us}, "Through the controller"),
      link("link", context, plan.layout, plan.link), queue(*this, link, plan.domain), domain_(plan.domain),
      capacity_(plan.foreign ? plan.foreign->table : plan.layout.capacity() - spill_size(plan)) {
    if (Protection* protection = plan.engine.protection;
        protection && *protection->scheme != Protection::Scheme::none) {
        if (protection->files)
            keys_.emplace(*this, *protection->files, spill_region(plan));
        engine_.emplace(*this, plan.engine, link, queue, observer, keys_ ? &*keys_ : nullptr);
        lost_.emplace(*this, queue.trust);
        if (plan.foreign)
            foreign_.emplace(*this, *engine_, *plan.foreign);
    }
    queue.became_durable = [this](const Tuple& tuple) {
        if (tuple.holds_place)
            observer->persisted();
    };
}

OpenTunnelTable::Region Controller::spill_region(const Plan& plan) {
    return {.base = capacity_,
            .size = spill_size(plan),
            .read = std::bind_front(&Controller::read_spill, this),
            .write = [this](PlacedBlock& line, Alarm& alarm,
                            kit::Cursor& at) { return write(Lines::one(line), false, nullptr, alarm, at); },
            .peek =
                [this](PlacedBlock& line) {
                    LineSet none = 0;
                    return engine_->peek(Lines::one(line), none);
                }};
}

/// It is part of another access, so it takes no place of its own. The OTT key's pad needs the nonce in the line.
kit::Task Controller::read_spill(PlacedBlock& line, Alarm& alarm, kit::Cursor& at) {
    LineSet none = 0;
    co_await engine_->read(Lines::one(line), none, alarm, at);
    at.advance_to(engine_->units.open(at.now(), at.now(), 1));
    if (!alarm.empty())
        observer->alarmed(line.address, alarm);
}

std::optional<crypto::Key> Controller::memory_key() const {
    if (!engine_)
        return std::nullopt;
    crypto::Key secret;
    engine_->secret.read(0, secret);
    return LineCipher::pad_key(crypto::Mac(secret));
}

void Controller::power_on() {
    recovery_time_ = {};
    if (engine_)
        spawn(recover());
}

kit::Task Controller::recover() {
    const Time began = kit::now();
    kit::Cursor at = cursor();
    if (domain_ == WriteQueue::Domain::none) { // It is blank, under a new key.
        *recovered_ = engine_->start(at).done();
        co_return;
    }
    co_await at.yield(); // Until the modules too have heard of the power.
    co_await start(at);
    recovery_time_ = at.now() - began;
}

kit::Task Controller::start(kit::Cursor& at) {
    if (keys_)
        keys_->start();
    if (engine_ && !*halted_)
        co_await engine_->start(at);
    co_await queue.drained(at);
    co_await at.sync();
    *recovered_ = true;
}

void Controller::erase() {
    *recovered_ = *halted_ = false;
    queue.erase_roots();
    if (engine_) {
        engine_->erase();
        lost_->clear();
    }
    observer->erased();
}

bool Controller::accept(kit::Payload& payload) const {
    if (!kit::accept_within(payload, capacity_ + (payload.get_address() & file_bit())))
        return false;
    const std::uint64_t address = payload.get_address(), length = payload.get_data_length();
    const bool is_foreign = payload.get_extension<Foreign>() != nullptr;
    const std::uint64_t unit = is_foreign ? Foreign::sector_size : line_size;
    const std::uint64_t longest = domain_ == WriteQueue::Domain::none ? page_size - address % page_size : line_size;
    if ((address | length) % unit != 0 || length == 0 || length > longest)
        payload.set_response_status(tlm::TLM_BURST_ERROR_RESPONSE);
    else if (!is_ready() || (is_foreign && !foreign_))
        payload.set_response_status(tlm::TLM_GENERIC_ERROR_RESPONSE);
    return payload.is_response_ok();
}

kit::Task Controller::serve(kit::Payload& payload, kit::Cursor& at) {
    if (!accept(payload))
        co_return;
    ++live_->serving;
    PageOfLines room;
    const Lines lines{payload.get_address() & ~file_bit(),
                      std::span(room).first(payload.get_data_length() / line_size)};
    const bool of_file = lines.address != payload.get_address();
    const kit::Span span(requests_, at, payload.is_write() ? "write" : "read", kit::hex("address", lines.address),
                         kit::decimal("lines", lines.size()));
    Alarm alarm;
    if (payload.is_write()) {
        std::ranges::copy(kit::data_of(payload), lines.bytes().begin());
        co_await write(lines, of_file, payload.get_extension<Foreign>(), alarm, at);
    } else {
        reads += lines.size();
        co_await live_->reading.take(at);
        at.advance_to(at.now() + *latency);
        LineSet sealed = 0;
        co_await read(lines, of_file, payload.get_extension<Foreign>(), sealed, alarm, at);
        for (std::size_t index = 0; index < lines.size() && alarm.empty() && sealed == 0; ++index)
            observer->read(lines[index]);
        co_await at.until(at.now());
        live_->reading.give(at.now());
        if (alarm.empty())
            std::ranges::copy(lines.bytes(), kit::data_of(payload).begin());
    }
    if (!alarm.empty()) {
        requests_.mark(at.now(), at.flow(), alarm);
        payload.set_response_status(tlm::TLM_GENERIC_ERROR_RESPONSE);
        observer->alarmed(lines.address, alarm);
    }
    --live_->serving;
    co_await at.until(at.now());
}

kit::Task Controller::read(Lines lines, bool of_file, Foreign* foreign, LineSet& sealed, Alarm& alarm,
                           kit::Cursor& at) {
    if (*halted_)
        alarm = denial::moved;
    else if (has_lost_any(lines))
        alarm = "its last write was refused";
    else if (foreign_)
        return foreign_->read(lines, foreign, alarm, at);
    else if (engine_)
        return engine_->read(lines, sealed, alarm, at, of_file);
    else
        return queue.read_lines(lines, at);
    return {};
}

kit::Task Controller::write(Lines lines, bool of_file, const Foreign* foreign, Alarm& alarm, kit::Cursor& at) {
    writes += lines.size();
    co_await queue.take_place(at);
    at.advance_to(at.now() + *latency);
    Time durable = at.now();
    if (*halted_) {
        alarm = denial::moved;
    } else if (engine_) {
        const EncryptionEngine::Write request{.lines = lines, .foreign = foreign != nullptr, .of_file = of_file};
        LineSet unused = 0;
        const kit::Branch early(
            at, [&](kit::Cursor& beside) { return engine_->prefetch(request, crypto::Lookup::first, unused, beside); });
        co_await live_->turn.take(at);
        co_await early.join(at);
        if (foreign_)
            co_await foreign_->write(lines, foreign, alarm, durable, at);
        else
            co_await engine_->write(request, alarm, durable, at);
        live_->turn.give(at.now());
    } else {
        Tuple tuple{.lines = lines.size(), .ready = durable, .holds_place = true, .flow = at.flow()};
        tuple.blocks.reserve(lines.size());
        for (std::size_t index = 0; index < lines.size(); ++index)
            observer->wrote(tuple.blocks.emplace_back(lines[index]));
        durable = queue.post(std::move(tuple));
    }

    if (!alarm.empty())
        refuse(lines, alarm, at);
    else if (lost_ && lost_->contains_any(lines))
        spawn(regain(page_of(lines.address), lines.set(), durable));
    at.advance_to(durable);
}

kit::Task Controller::rebind(EncryptionEngine::Rebinding rebinding, Alarm& alarm, Time& durable, kit::Cursor& at) {
    co_await queue.take_place(at);
    co_await live_->turn.take(at);
    co_await engine_->rebind(rebinding, alarm, durable, at);
    live_->turn.give(at.now());
    PageOfLines room;
    const Lines page{rebinding.page * page_size, room};
    if (!alarm.empty()) {
        queue.give_place_back(at.now());
        observer->alarmed(page.address, alarm);
    } else if (!rebinding.keeps && lost_->contains_any(page)) {
        spawn(regain(rebinding.page, page.set(), durable));
    }
}

/// A write that was let in has asked for its turn by now, and a read that was may yet evict counters, which is
/// harmless.
kit::Task Controller::halt(kit::Cursor& at) {
    *halted_ = true;
    co_await live_->turn.take(at);
    live_->turn.give(at.now());
    co_await queue.drained(at);
}

void Controller::refuse(Lines lines, Alarm alarm, kit::Cursor& at) {
    queue.give_place_back(at.now());
    if (denial::is_one(alarm))
        return;
    ++live_->refusals;
    power().carry([&] { lost_->mark(page_of(lines.address), lines.set(), true); });
}

kit::Task Controller::regain(std::uint64_t page, LineSet lines, Time durable) {
    kit::Change change{"lost line's repair", durable, durable, [this, page, lines, refusals = live_->refusals] {
                           if (live_->refusals == refusals) // Or else a later write of it may have been refused.
                               lost_->mark(page, lines, false);
                       }};
    co_await power().apply(std::move(change));
}

bool Controller::debug(kit::Payload& payload) {
    if (!accept(payload))
        return false;
    PageOfLines room;
    const Lines lines{payload.get_address() & ~file_bit(),
                      std::span(room).first(payload.get_data_length() / line_size)};
    const bool of_file = lines.address != payload.get_address();
    if (payload.is_write()) // Only where it has nothing to encrypt, persist or keep in order.
        return !engine_ && domain_ == WriteQueue::Domain::none && !queue.has_any(lines) &&
               link.debug(tlm::TLM_WRITE_COMMAND, lines.address, kit::data_of(payload));
    LineSet none = 0;
    if (*halted_ || !(foreign_  ? foreign_->peek(lines)
                      : engine_ ? engine_->peek(lines, none, of_file)
                                : queue.peek(lines)))
        return false;
    std::ranges::copy(lines.bytes(), kit::data_of(payload).begin());
    return true;
}

} // namespace coffer::memory
