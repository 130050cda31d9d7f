#include "models/memory/write_queue.hpp"

#include "models/kit/parallel.hpp"

namespace coffer::memory {

kit::Task Courier::send(const Tuple& tuple, bool& delivered, kit::Cursor& at) {
    const auto write = [&](std::size_t index, kit::Cursor& beside) {
        return link_.write(tuple.blocks[index].address, bytes_of(tuple.blocks[index].block), beside);
    };
    co_await kit::together(tuple.blocks.size(), at, write);
    delivered = true;
}

bool BurstCourier::continues(const PlacedBlock& block, const PlacedBlock& next) {
    return next.address == block.address + line_size && next.address % page_size != 0;
}

kit::Task BurstCourier::send(const Tuple& tuple, bool& delivered, kit::Cursor& at) {
    const bool has_bursts = std::ranges::adjacent_find(tuple.blocks, continues) != tuple.blocks.end();
    return has_bursts ? send_in_bursts(tuple, delivered, at) : Courier::send(tuple, delivered, at);
}

kit::Task BurstCourier::send_in_bursts(const Tuple& tuple, bool& delivered, kit::Cursor& at) {
    kit::RecycledVector<Block> blocks(tuple.blocks.size());
    kit::RecycledVector<Lines> bursts;
    for (std::size_t index = 0; index < blocks.size(); ++index) {
        const std::uint64_t address = tuple.blocks[index].address;
        blocks[index] = tuple.blocks[index].block;
        if (index > 0 && continues(tuple.blocks[index - 1], tuple.blocks[index]))
            bursts.back().blocks = {bursts.back().blocks.data(), bursts.back().size() + 1};
        else
            bursts.push_back({address, {&blocks[index], 1}});
    }
    const auto write = [&](std::size_t index, kit::Cursor& beside) {
        return link_.write(bursts[index].address, bursts[index].bytes(), beside);
    };
    co_await kit::together(bursts.size(), at, write);
    delivered = true;
}

WriteQueue::WriteQueue(const kit::Device& owner, Link& link, Domain domain)
    : entries(owner, "wpq.entries", 12, {1, 256}, "Writes, each with its metadata, in the write pending queue"),
      trust(domain == Domain::none ? kit::Trust::transient : kit::Trust::on_chip), owner_(owner), link_(link),
      domain_(domain), roots_(owner, "roots", {most_roots, line_size}, trust), held_(owner.power()),
      live_(owner.power(), {.places = kit::Places(*entries)}) {
    courier = domain == Domain::none ? &in_bursts_ : &block_by_block_;
    if (domain != Domain::none)
        owner.power().hold_up(kit::HoldUp::queues, [this] { hold_up(); });
}

Time WriteQueue::post(Tuple tuple) {
    // Never this very instant, at which it could pass an earlier tuple that is due.
    const Time ready = tuple.ready = live_->last_ready =
        std::max({tuple.ready, live_->last_ready, kit::now() + Time{1}});
    Entry& entry = held_->entries.emplace_back(std::move(tuple));
    kit::Task draining =
        domain_ == Domain::none ? deliver(entry, owner_.cursor(ready, entry.tuple.flow)) : drain(entry);
    if (!draining.done()) { // Or else it has left before any read could look for it.
        for (const PlacedBlock& write : entry.tuple.blocks)
            held_->blocks.add(write);
        entry.answers_reads = true;
    }
    owner_.spawn(std::move(draining));
    return ready;
}

kit::Task WriteQueue::drain(Entry& entry) {
    kit::Change admission{"write's entry to the persistence domain", entry.tuple.ready, entry.tuple.ready,
                          [this, &entry] { make_durable(entry); }};
    co_await owner_.power().apply(std::move(admission));
    co_await deliver(entry, owner_.cursor(entry.tuple.ready, entry.tuple.flow));
}

void WriteQueue::make_durable(Entry& entry) {
    entry.durable = true;
    probe_.mark(entry.tuple.ready, entry.tuple.flow, "durable");
    if (entry.tuple.root)
        roots_.write(entry.tuple.root->address, bytes_of(entry.tuple.root->block));
    for (const DigestChange& change : entry.tuple.parity)
        if (change.difference != 0)
            DigestParity::add(roots_, parity_offset, change);
    courier->admit(entry.tuple);
    became_durable(entry.tuple);
}

/// Tuples are sent as they come, but leave in order: one that is sent again after a cut must not undo a later one.
kit::Task WriteQueue::deliver(const Entry& entry, kit::Cursor at) {
    const Tuple& tuple = entry.tuple;
    const kit::Span span(probe_, at, "deliver", kit::decimal("blocks", tuple.blocks.size()));
    bool delivered = false;
    const kit::Branch first(at, [&](kit::Cursor& beside) { return courier->send(tuple, delivered, beside); });
    co_await live_->retiring.acquire();
    at.advance_to(live_->last_retired);
    co_await first.join(at);
    for (unsigned attempts = 1; !delivered && attempts < most_attempts && owner_.power().is_supplied(); ++attempts)
        co_await courier->send(tuple, delivered, at);
    if (!owner_.power().is_supplied())
        co_await std::suspend_always{};
    if (!delivered)
        courier->give_up(tuple);

    if (entry.answers_reads)
        for (const PlacedBlock& write : tuple.blocks)
            held_->blocks.remove(write.address);
    if (tuple.holds_place)
        live_->places.give(at.now());
    held_->entries.pop_front();
    live_->last_retired = at.now();
    live_->retiring.release(at.scheduler());
}

kit::Task WriteQueue::drained(kit::Cursor& at) {
    at.advance_to(live_->last_ready);
    co_await at.yield();
    co_await live_->retiring.acquire();
    at.advance_to(live_->last_retired);
    live_->retiring.release(at.scheduler());
}

/// Loosely timed, each delivery has ended, and taken its entry out, by the time that it is spawned.
void WriteQueue::hold_up() {
    const bool finishes_all = domain_ == Domain::everything || owner_.power().finishes_writes();
    while (!empty() && (held_->entries.front().durable || finishes_all)) {
        Entry& first = held_->entries.front();
        if (!first.durable)
            make_durable(first);
        owner_.spawn(deliver(first, owner_.cursor({}, first.tuple.flow)));
    }
}

kit::Task WriteQueue::read(std::uint64_t address, Block& block, kit::Cursor& at) {
    return read_lines({address, {&block, 1}}, at);
}

kit::Task WriteQueue::read_lines(Lines lines, kit::Cursor& at) {
    return for_runs(lines, ~held_->blocks.copy_into(lines),
                    [this, &at](Lines run) { return link_.read(run.address, run.bytes(), at); });
}

DigestParity WriteQueue::parity() const {
    DigestParity stored;
    roots_.read(parity_offset, bytes_of(stored));
    return stored;
}

bool WriteQueue::peek(Lines lines) {
    const bool found = link_.debug(tlm::TLM_READ_COMMAND, lines.address, lines.bytes());
    return held_->blocks.copy_into(lines) == lines.set() || found;
}

} // namespace coffer::memory
