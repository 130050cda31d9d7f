#include "models/pcie/link.hpp"

#include <bit>

namespace coffer::pcie {
namespace {

/// Packets do not cross multiples of their largest size, which is a power of two.
std::uint64_t packets_for(const kit::Payload& payload, Bytes largest) {
    const std::uint64_t within = largest.count - 1;
    return ((payload.get_address() & within) + payload.get_data_length() + within) >> std::countr_zero(largest.count);
}

/// 8b/10b coding up to the second generation, and 128b/130b from then on.
Hertz lane_byte_rate(std::uint64_t generation) {
    if (generation <= 2)
        return {generation * 2'500'000'000 / 10};
    return {(1'000'000'000ULL << (generation - 3)) * 128 / 130};
}

Link::Direction opposite(Link::Direction direction) {
    return direction == Link::Direction::upstream ? Link::Direction::downstream : Link::Direction::upstream;
}

} // namespace

Link::Path::Path(Link& link, const std::string& name, Direction towards, bool posts_writes)
    : in(link, name + "_in", tags,
         {.serve = [&link, this](kit::Payload& payload, kit::Cursor& at) { return link.carry(*this, payload, at); },
          .debug = [this](kit::Payload& payload) { return out.debug(payload); }}),
      out(link, name + "_out"), direction(towards), posted(posts_writes), traffic(link, name) {}

Link::Link(const sc_core::sc_module_name& name, kit::Context& context, std::string tap_name)
    : Device(name, context), tap{std::move(tap_name), "drive", false}, byte_rate_{lane_byte_rate(*generation).count *
                                                                                  *lanes} {
    context.exposed.taps.push_back(&tap);
    for (const auto& [parameter, value] :
         {std::pair{"lanes", *lanes}, {"max_payload", max_payload->count}, {"max_read", max_read->count}})
        if (!std::has_single_bit(value))
            throw kit::InputError("{}: {} is not a power of two; use {} or {}", qualified(parameter), value,
                                  std::bit_floor(value), std::bit_ceil(value));
}

void Link::attach(const Connector& function) {
    config.out.bind(*function.config);
    mmio.out.bind(*function.mmio);
    function.memory->bind(dma.in);
    function.interrupt->bind(interrupt_in);
}

void Link::set_connected(bool connected) {
    live_->down = !connected;
    lost.set(!connected);
}

Time Link::send(Direction direction, Time earliest, std::uint64_t packets, std::uint64_t data_bytes) {
    const std::uint64_t bytes = packets * overhead->count + data_bytes;
    (direction == Direction::upstream ? upstream_bytes : downstream_bytes) += bytes;
    return live_->wires[static_cast<std::size_t>(direction)].book(earliest, byte_rate_.duration_of(bytes));
}

kit::Task Link::carry(Path& path, kit::Payload& payload, kit::Cursor& at) {
    if (live_->down) {
        payload.set_response_status(tlm::TLM_GENERIC_ERROR_RESPONSE);
        return {};
    }
    return payload.is_read() ? carry_read(path, payload, at) : carry_write(path, payload, at);
}

kit::Task Link::carry_read(Path& path, kit::Payload& payload, kit::Cursor& at) {
    const std::uint64_t address = payload.get_address();
    const kit::Span span(path.traffic, at, "read", kit::hex("address", address),
                         kit::decimal("bytes", payload.get_data_length()));
    const std::uint64_t completions = packets_for(payload, std::min(*max_payload, *max_read));
    co_await at.until(send(path.direction, at.now(), packets_for(payload, *max_read), 0) + *latency);
    co_await path.out.transport(payload, at);
    show(path, opposite(path.direction), address, kit::data_of(payload));
    co_await at.until(send(opposite(path.direction), at.now(), completions, payload.get_data_length()) + *latency);
}

kit::Task Link::carry_write(Path& path, kit::Payload& payload, kit::Cursor& at) {
    // What is on the wire is a copy if it outlasts the requester's buffer, or if a probe may change it.
    std::optional<kit::ByteCopy> copy;
    const ByteSpan data =
        path.posted || tap.probe ? copy.emplace(kit::data_of(payload)).bytes() : kit::data_of(payload);
    show(path, path.direction, payload.get_address(), data);
    const Time start = at.now(), sent = send(path.direction, start, packets_for(payload, *max_payload), data.size());
    path.traffic.span(start, sent + *latency, at.flow(), "write", kit::hex("address", payload.get_address()),
                      kit::decimal("bytes", data.size()));
    co_await at.until(sent);
    if (path.posted) {
        spawn(post(path, payload.get_address(), std::move(*copy), at));
        payload.set_response_status(tlm::TLM_OK_RESPONSE);
    } else {
        const auto onward = kit::Transaction::write(payload.get_address(), data);
        // Like the rise of the pin, a message has crossed right behind the write that is its cause.
        const bool has_crossed = payload.get_extension<InterruptMessage>() != nullptr;
        const kit::Task arrival = has_crossed ? path.out.transport(*onward, at) : arrive(path, *onward, at);
        co_await arrival;
        payload.set_response_status((*onward).get_response_status());
    }
}

kit::Task Link::post(Path& path, std::uint64_t address, kit::ByteCopy data, kit::Cursor at) {
    const auto onward = kit::Transaction::write(address, data.bytes());
    co_await arrive(path, *onward, at);
}

kit::Task Link::arrive(Path& path, kit::Payload& payload, kit::Cursor& at) {
    at.advance_to(at.now() + *latency);
    return path.out.transport(payload, at);
}

/// A real device raises its interrupt right behind the write that is its cause. Here that write ends only when it has
/// arrived, so the rise has crossed with it. It may not overtake a fall.
kit::Task Link::carry_interrupt(bool level) {
    live_->pin_changes = std::max(live_->pin_changes + Time{1}, kit::now() + (level ? Time{} : *latency));
    kit::Cursor at = cursor(live_->pin_changes);
    co_await at.sync();
    interrupt_out.set(level);
}

void Link::show(const Path& path, Direction direction, std::uint64_t address, ByteSpan data) const {
    if (tap.probe && &path != &config)
        tap.probe(direction, address, data);
}

} // namespace coffer::pcie
