#include "models/nvdimm/module.hpp"

#include "models/memory/link.hpp"
#include "models/nvdimm/media_write.hpp"

#include <cstring>

namespace coffer::nvdimm {
namespace {

/// Empty unless there are exactly as many bytes as T takes.
template <typename T>
ByteSpan sideband_for(const kit::Payload& payload) {
    const auto* sideband = payload.get_extension<memory::Sideband>();
    return sideband && sideband->bytes.size() == sizeof(T) ? sideband->bytes : ByteSpan{};
}

std::uint64_t challenge_in(const kit::Payload& payload) {
    std::uint64_t challenge = 0;
    std::ranges::copy(sideband_for<std::uint64_t>(payload), bytes_of(challenge).begin());
    return challenge;
}

/// The payload has room for exactly this.
void reply_with(const auto& reply, const kit::Payload& payload) {
    std::memcpy(payload.get_data_ptr(), &reply, sizeof reply);
}

} // namespace

Module::Spec::Spec(const kit::Scope& scope, const Profile& profile)
    : read_entries(scope, "prrq.entries", 16, {1, 256}, "Reads in each module's pending read request queue"),
      storage(scope, profile) {}

Module::Module(const sc_core::sc_module_name& name, kit::Context& context, const memory::Layout& layout, Spec& spec,
               std::size_t write_credits)
    : Device(name, context),
      port(*this, "port", *spec.read_entries + write_credits,
           {.serve = std::bind_front(&Module::serve, this), .debug = std::bind_front(&Module::debug, this)}),
      storage(*this, layout, spec.storage), layout_(layout), reading_(power(), kit::Places(*spec.read_entries)) {
    if (spec.engine)
        engine.emplace(*this, layout, storage, *spec.engine);
    power().hold_up(kit::HoldUp::modules, [this] {
        if (engine)
            engine->power_down();
        storage.flush(kit::now());
    });
}

void Module::erase() {
    storage.cells.clear();
    if (engine)
        engine->erase();
}

void Module::start() {
    if (engine)
        spawn(engine->recover());
}

bool Module::is_block(const kit::Payload& payload) const {
    return payload.get_data_length() == memory::line_size && payload.get_address() % memory::line_size == 0 &&
           payload.get_address() < layout_.module_size();
}

kit::Task Module::serve(kit::Payload& payload, kit::Cursor& at) {
    const kit::Span span(requests_, at, payload.is_write() ? "write" : "read",
                         kit::hex("address", payload.get_address()));
    bool ok = false;
    if (payload.is_write()) {
        co_await write(payload, ok, at);
    } else {
        co_await reading_->take(at);
        co_await read(payload, ok, at);
        co_await at.until(at.now());
        reading_->give(at.now());
    }
    payload.set_response_status(ok ? tlm::TLM_OK_RESPONSE : tlm::TLM_GENERIC_ERROR_RESPONSE);
    co_await at.until(at.now());
}

kit::Task Module::read(kit::Payload& payload, bool& ok, kit::Cursor& at) {
    const std::uint64_t address = payload.get_address(), length = payload.get_data_length();
    if (is_block(payload)) {
        reply_with(engine ? engine->read(address, at) : storage.read(address, at), payload);
        ok = true;
    } else if (engine && length == sizeof(CounterReply)) {
        CounterReply reply{};
        ok = engine->read_counters(address, challenge_in(payload), reply, at);
        reply_with(reply, payload);
    } else if (engine && length == sizeof(Pairing) && address == layout_.module_size()) {
        return pair(payload, ok, at);
    }
    return {};
}

kit::Task Module::pair(kit::Payload& payload, bool& ok, kit::Cursor& at) {
    Pairing reply{};
    co_await engine->pair(challenge_in(payload), reply, ok, at);
    reply_with(reply, payload);
}

kit::Task Module::write(kit::Payload& payload, bool& ok, kit::Cursor& at) {
    if (engine)
        return write_packet(payload, ok, at);
    if (is_block(payload)) {
        at.advance_to(storage.book_write(payload.get_address(), at.now(), at.flow()));
        ok = power().apply_now(media_write, [&] { storage.cells.write(payload.get_address(), kit::data_of(payload)); });
    }
    return {};
}

kit::Task Module::write_packet(kit::Payload& payload, bool& ok, kit::Cursor& at) {
    Acknowledgement answer{};
    co_await engine->write(kit::data_of(payload), answer, ok, at);
    if (const ByteSpan back = sideband_for<Acknowledgement>(payload); !back.empty())
        std::ranges::copy(bytes_of(answer), back.begin());
}

bool Module::debug(kit::Payload& payload) {
    if (!payload.is_read() || !is_block(payload))
        return false;
    reply_with(engine ? engine->peek(payload.get_address()) : storage.peek(payload.get_address()), payload);
    return true;
}

} // namespace coffer::nvdimm
