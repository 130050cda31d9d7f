#include "models/nvdimm/paired_link.hpp"

#include "models/kit/parallel.hpp"

namespace coffer::nvdimm {

using memory::Alarm;
using memory::Tuple;

PairedLink::PairedLink(const Means& means, Provision provision)
    : Freshness(means), Courier(means.link),
      unacknowledged(means.link, "unacknowledged", "count", "Writes sent that the module did not sign for"),
      provision_(std::move(provision)),
      issued_(means.controller, "issued", {layout().modules(), sizeof(std::uint64_t)}, kit::Trust::on_chip),
      tag_units_(means.controller.power(), layout().modules(), *means.protection.hash_latency, means.protection.hashes,
                 means.protection.hash_busy),
      sessions_(means.controller.power(), std::vector<Session>(layout().modules())) {
    means.queue.courier = this;
}

std::uint64_t PairedLink::issued_to(unsigned module) const {
    std::uint64_t sequence = 0;
    issued_.read(module * sizeof sequence, bytes_of(sequence));
    return sequence;
}

kit::Task PairedLink::recover(const crypto::Mac& secret, kit::Cursor& at) {
    const auto each = [&](std::size_t module, kit::Cursor& beside) { return pair(module, secret, beside); };
    co_await kit::together(layout().modules(), at, each);
}

kit::Task PairedLink::pair(unsigned module, const crypto::Mac& secret, kit::Cursor& at) {
    const crypto::Key shared = secret.derive("pairing", {module});
    provision_(module, shared);
    const crypto::Mac pairing_key(shared);
    const std::uint64_t challenge = means_.controller.context().random.next();
    Pairing reply{};
    co_await link_.read(layout().address_of({module, layout().module_size()}), bytes_of(reply), at,
                        bytes_of(challenge));
    at.advance_to(tag_units_.book(module, at.now(), 2));

    Session& session = (*sessions_)[module];
    session.key = reply.link_key(pairing_key, challenge);
    if (reply.tag != reply.tag_under(pairing_key, challenge))
        session.halted = "its module did not pair: it is another, or the writes that it saved were tampered with";
    else if (reply.accepted != issued_to(module))
        session.halted = "its module does not have every write that was sent to it";
}

Block PairedLink::anchor() const {
    Block sequences{};
    issued_.read(0, bytes_of(sequences).first(issued_.size()));
    return sequences;
}

void PairedLink::replace_anchor(const Block& sequences) {
    issued_.write(0, bytes_of(sequences).first(issued_.size()));
}

void PairedLink::erase() {
    issued_.clear();
    sessions_.reset();
}

kit::Task PairedLink::fetch(std::uint64_t /*page*/, Leaves leaves, Alarm& alarm, kit::Cursor& at) {
    return leaves.size() == 1 ? fetch_one(leaves.front(), alarm, at) : fetch_each(leaves, alarm, at);
}

kit::Task PairedLink::fetch_each(Leaves leaves, Alarm& alarm, kit::Cursor& at) {
    const auto each = [&](std::size_t index, kit::Cursor& beside) { return fetch_one(leaves[index], alarm, beside); };
    co_await kit::together(leaves.size(), at, each);
}

kit::Task PairedLink::fetch_one(PlacedBlock& leaf, Alarm& alarm, kit::Cursor& at) {
    const std::uint64_t address = leaf.address;
    Block& counters = leaf.block;
    const memory::Layout::Place place = layout().place_of(address);
    const Session& session = (*sessions_)[place.module];
    if (const Block* pending = means_.queue.find(address)) {
        counters = *pending;
    } else if (session.halted.empty()) {
        const std::uint64_t nonce = means_.controller.context().random.next();
        CounterReply reply{};
        co_await link_.read(address, bytes_of(reply), at, bytes_of(nonce));
        at.advance_to(tag_units_.book(place.module, at.now()));
        counters = reply.counters;
        if (reply.tag != reply.tag_under(session.key, nonce, place.address))
            alarm = "its module did not vouch for its counters";
    } else {
        alarm = session.halted;
    }
}

kit::Task PairedLink::cover(std::uint64_t page, Leaves, Tuple&, Alarm& alarm, kit::Cursor&) {
    alarm = (*sessions_)[module_of(page * memory::page_size)].halted;
    return {};
}

void PairedLink::admit(Tuple& tuple) {
    const unsigned module = module_of(tuple.blocks.front().address);
    tuple.sequence = issued_to(module) + 1;
    issued_.write(module * sizeof tuple.sequence, bytes_of(tuple.sequence));
}

/// The lines of a page that have never been written are not in its tuple, and go as zeros.
Packet PairedLink::packet_with_counters(const Tuple& tuple, std::uint32_t counter_blocks) const {
    const std::uint64_t counters = tuple.blocks[tuple.blocks.size() - counter_blocks].address;
    const Packet::Trailer trailer{
        .sequence = tuple.sequence,
        .address = layout().place_of(layout().page_with_counters_at(counters) * memory::page_size).address,
        .lines = tuple.lines > 0 ? crypto::SplitCounters::lines : 0,
        .counter_blocks = counter_blocks};
    kit::RecycledVector<Block> body(trailer.lines);
    for (const PlacedBlock& line : std::span(tuple.blocks).first(tuple.lines))
        body[memory::index_of(line.address)] = line.block;
    for (const PlacedBlock& metadata : std::span(tuple.blocks).last(trailer.body_blocks() - trailer.lines))
        body.push_back(metadata.block);
    return {body, trailer};
}

Packet PairedLink::packet_of(const Tuple& tuple) const {
    const std::uint32_t counter_blocks = 1 + layout().are_file_counters(tuple.blocks.back().address);
    const std::size_t counters_at = tuple.blocks.size() - counter_blocks;
    if (layout().has_file_counters() && counters_at != 2) // More or less than a line and its MAC
        return packet_with_counters(tuple, counter_blocks);
    const std::uint64_t first = tuple.blocks.front().address;
    const unsigned index = memory::index_of(first);
    const Packet::Trailer trailer{.sequence = tuple.sequence,
                                  .address = layout().place_of(first).address,
                                  .lines = static_cast<std::uint32_t>(tuple.lines),
                                  .counter = crypto::SplitCounters{tuple.blocks[counters_at].block}.of(index),
                                  .mac = tuple.blocks[tuple.lines].block[index % memory::macs_per_block]};
    kit::RecycledVector<Block> body(trailer.body_blocks());
    for (std::size_t block = 0; block < body.size(); ++block)
        body[block] = tuple.blocks[block].block;
    return {body, trailer};
}

kit::Task PairedLink::send(const Tuple& tuple, bool& delivered, kit::Cursor& at) {
    const std::uint64_t address = tuple.blocks.front().address;
    const unsigned module = module_of(address);
    const Session& session = (*sessions_)[module];
    Packet packet = packet_of(tuple);
    packet.seal(session.key);
    Time& sealed = (*sessions_)[module].last_sealed; // A short packet must not pass a long one.
    at.advance_to(sealed = tag_units_.book(module, std::max(at.now(), sealed), std::ssize(packet.body())));
    tag_units_.book(module, sealed); // The tag that it expects in the answer, made while it waits for that

    Acknowledgement answer{};
    const std::size_t beside_the_lines = packet.bytes().size() / memory::line_size - packet.trailer().lines;
    co_await link_.write(address, packet.bytes(), at, bytes_of(answer), beside_the_lines);
    delivered = answer.tag == answer.tag_under(session.key) && answer.sequence >= tuple.sequence;
    unacknowledged += !delivered && means_.controller.power().is_supplied();
}

void PairedLink::give_up(const Tuple& tuple) {
    (*sessions_)[module_of(tuple.blocks.front().address)].halted = "its module never acknowledged a write";
}

} // namespace coffer::nvdimm
