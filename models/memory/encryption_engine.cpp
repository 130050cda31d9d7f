#include "models/memory/encryption_engine.hpp"

#include "models/kit/parallel.hpp"

namespace coffer::memory {
namespace {

constexpr Alarm forged = "its MAC does not match";

/// The first and the last of a page's blocks of MACs that some lines need.
std::pair<unsigned, unsigned> blocks_for(LineSet lines) {
    return {std::countr_zero(lines) / macs_per_block, (std::bit_width(lines) - 1) / macs_per_block};
}

bool overflows(Lines lines, const crypto::SplitCounters& counters) {
    for (std::size_t index = 0; index < lines.size(); ++index)
        if (counters.after(index_of(lines.address_of(index))).minor == 0)
            return true;
    return false;
}

} // namespace

EncryptionEngine::EncryptionEngine(const kit::Device& controller, Protection& protection, bool has_domains, Link& link,
                                   WriteQueue& queue, Observer*& observer, const MakeFreshness& make_freshness)
    : units{{controller.power(), 1, *protection.aes_latency, protection.pads},
            {controller.power(), *protection.pipelined ? crypto::TreeShape::most_levels + 1 : 1,
             *protection.hash_latency, protection.hashes}},
      controller_(controller), protection_(protection), has_domains_(has_domains), layout_(link.layout()),
      queue_(queue), observer_(observer), secret_(controller, "secret", {1, sizeof(crypto::Key)}, queue.trust),
      freshness_(make_freshness({controller, protection, link, queue, units.hashes})),
      held_(controller.power(), {.counters = {*protection.counter_cache, Protection::ways},
                                 .macs = {*protection.mac_cache, Protection::ways}}),
      page_locks_(controller.power()) {}

kit::Task EncryptionEngine::start(kit::Cursor& at) {
    if (secret_.find(0).empty())
        controller_.power().carry([this] { controller_.context().random.fill(secret_.touch(0)); });
    crypto::Key key;
    secret_.read(0, key);
    const crypto::Mac secret(key);
    held_->cipher = crypto::CounterMode(secret.derive("pads"));
    held_->mac = crypto::Mac(secret.derive("macs"));
    co_await freshness_->recover(secret, at);
}

std::uint64_t EncryptionEngine::mac_of(const PlacedBlock& ciphertext, crypto::Counter counter) const {
    return held_->mac.tag({ciphertext.address, counter.major, counter.minor}, bytes_of(ciphertext.block));
}

bool EncryptionEngine::open(std::uint64_t line, Block& text, Metadata& metadata) const {
    const crypto::Counter counter = metadata.counters.of(index_of(line));
    if (counter == crypto::Counter{}) // Never written, so it must be as it left the factory.
        return metadata.mac_of(line) == 0 && crypto::is_blank(text);
    if (metadata.mac_of(line) != mac_of({line, text}, counter))
        return false;
    text = held_->cipher.apply(line, counter, text);
    return true;
}

PlacedBlock EncryptionEngine::seal(const PlacedBlock& plaintext, crypto::Counter counter, Metadata& metadata) const {
    const PlacedBlock ciphertext{plaintext.address, held_->cipher.apply(plaintext.address, counter, plaintext.block)};
    metadata.mac_of(plaintext.address) = mac_of(ciphertext, counter);
    return ciphertext;
}

std::uint64_t EncryptionEngine::macs_address(std::uint64_t page, unsigned block) const {
    return layout_.macs_of(page * page_size + std::uint64_t{block} * macs_per_block * line_size);
}

kit::Task EncryptionEngine::fetch_macs(std::uint64_t address, Block& macs, kit::Cursor& at) {
    ++protection_.mac_misses;
    co_await queue_.read(address, macs, at);
    held_->macs.put(address, macs);
}

kit::Task EncryptionEngine::gather_macs(std::uint64_t page, LineSet wanted, Metadata& metadata, kit::Cursor& at) {
    if (wanted == 0)
        co_return;
    const auto blocks = blocks_for(wanted);
    const auto find = [&](std::size_t index, kit::Cursor& beside) {
        const std::uint64_t address = macs_address(page, blocks.first + index);
        Block& macs = metadata.macs[blocks.first + index];
        const Block* cached = held_->macs.find(address);
        if (cached == nullptr)
            return fetch_macs(address, macs, beside);
        macs = *cached;
        return kit::Task();
    };
    co_await kit::together(blocks.second - blocks.first + 1, at, find);
}

kit::Task EncryptionEngine::gather(std::uint64_t page, LineSet wanted, Metadata& metadata, kit::Cursor& at) {
    const kit::Branch macs(at, [&](kit::Cursor& beside) { return gather_macs(page, wanted, metadata, beside); });
    const std::uint64_t address = layout_.counters_of(page);
    metadata.counters.has_domains = has_domains_;
    if (const Block* cached = held_->counters.find(address)) {
        metadata.counters.block = *cached;
    } else {
        ++protection_.counter_misses;
        co_await freshness_->fetch(page, metadata.counters.block, metadata.alarm, at);
        if (metadata.alarm.empty())
            held_->counters.put(address, metadata.counters.block);
    }
    metadata.counters_ready = at.now();
    co_await macs.join(at);
}

kit::Task EncryptionEngine::read(Lines lines, LineSet& foreign, Alarm& alarm, kit::Cursor& at) {
    const std::uint64_t page = page_of(lines.address);
    Metadata metadata;
    co_await page_locks_->acquire(page);
    const kit::Branch data(at, [&](kit::Cursor& beside) { return queue_.read_lines(lines, beside); });
    co_await gather(page, lines.set(), metadata, at);
    page_locks_->release(page, at.scheduler());
    co_await data.join(at);
    if (!metadata.alarm.empty()) {
        alarm = metadata.alarm;
        co_return;
    }

    foreign = metadata.counters.foreign() & lines.set();
    at.advance_to(units.open(metadata.counters_ready, at.now(), std::popcount(lines.set() & ~foreign)));
    for (std::size_t index = 0; index < lines.size(); ++index) {
        const std::uint64_t line = lines.address_of(index);
        if ((foreign & only_line(line)) != 0 || open(line, lines.blocks[index], metadata))
            continue;
        alarm = forged;
        held_->macs.forget(layout_.macs_of(line)); // It may be the MAC that was changed, and only on the bus.
    }
}

kit::Task EncryptionEngine::prefetch(Write write, LineSet& foreign, kit::Cursor& at) {
    const std::uint64_t page = page_of(write.lines.address);
    Metadata metadata;
    co_await page_locks_->acquire(page);
    co_await gather(page, write.foreign ? 0 : write.lines.set(), metadata, at);
    page_locks_->release(page, at.scheduler());
    foreign = metadata.alarm.empty() ? metadata.counters.foreign() : 0;
}

kit::Task EncryptionEngine::write(Write write, Alarm& alarm, Time& durable, kit::Cursor& at) {
    const Lines lines = write.lines;
    const std::uint64_t page = page_of(lines.address);
    Metadata metadata;
    co_await page_locks_->acquire(page);
    co_await gather(page, write.foreign ? 0 : lines.set(), metadata, at);
    alarm = metadata.alarm;

    Plaintexts others;
    Tuple tuple{.holds_place = write.holds_place};
    tuple.blocks.reserve(lines.size() + lines.size() / macs_per_block + 3 + crypto::TreeShape::most_levels);
    if (alarm.empty() && write.foreign)
        adopt(lines, metadata, tuple);
    else if (alarm.empty() && overflows(lines, metadata.counters))
        co_await reencrypt(lines, metadata, tuple, others, at);
    else if (alarm.empty())
        encrypt(lines, metadata, tuple, at);

    const std::size_t counters_at = tuple.blocks.size();
    if (alarm.empty()) {
        tuple.blocks.push_back({layout_.counters_of(page), metadata.counters.block});
        co_await freshness_->cover(page, tuple, alarm, at);
    }
    if (alarm.empty()) {
        for (std::size_t index = tuple.lines; index < counters_at; ++index)
            held_->macs.put(tuple.blocks[index].address, tuple.blocks[index].block);
        held_->counters.put(tuple.blocks[counters_at].address, metadata.counters.block);
        for (std::size_t index = 0; index < lines.size() && !write.foreign; ++index) {
            observer_->wrote(lines[index]);
            observer_->encrypted(lines[index], metadata.counters.of(index_of(lines.address_of(index))));
        }
        for (const PlacedBlock& other : others)
            observer_->encrypted(other, metadata.counters.of(index_of(other.address)));
        durable = queue_.post(std::move(tuple));
    }
    page_locks_->release(page, at.scheduler());
}

/// The minor counters stay, so that none repeats when the lines come back to this domain.
void EncryptionEngine::adopt(Lines lines, Metadata& metadata, Tuple& tuple) {
    for (std::size_t index = 0; index < lines.size(); ++index)
        tuple.blocks.push_back(lines[index]);
    tuple.lines = lines.size();
    metadata.counters.set_foreign(metadata.counters.foreign() | lines.set());
}

void EncryptionEngine::encrypt(Lines lines, Metadata& metadata, Tuple& tuple, kit::Cursor& at) {
    for (std::size_t index = 0; index < lines.size(); ++index) {
        const unsigned place = index_of(lines.address_of(index));
        const crypto::Counter counter = metadata.counters.after(place);
        metadata.counters.set(place, counter);
        tuple.blocks.push_back(seal(lines[index], counter, metadata));
    }
    tuple.lines = lines.size();
    tuple.ready = units.seal(at.now(), std::ssize(lines.blocks));
    metadata.counters.set_foreign(metadata.counters.foreign() & ~lines.set());
    add_macs(page_of(lines.address), lines.set(), metadata, tuple);
}

void EncryptionEngine::add_macs(std::uint64_t page, LineSet lines, const Metadata& metadata, Tuple& tuple) const {
    const auto [first, last] = blocks_for(lines);
    for (unsigned block = first; block <= last; ++block)
        tuple.blocks.push_back({macs_address(page, block), metadata.macs[block]});
}

/// The whole page is one tuple, so a cut leaves all of it under the old major counter or all under the new.
kit::Task EncryptionEngine::reencrypt(Lines lines, Metadata& metadata, Tuple& tuple, Plaintexts& others,
                                      kit::Cursor& at) {
    ++protection_.reencryptions;
    const std::uint64_t number = page_of(lines.address);
    PageOfLines room;
    const Lines page{number * page_size, room};
    const LineSet foreign = metadata.counters.foreign() & ~lines.set(), kept = ~(foreign | lines.set());
    const auto fetch = [&](std::size_t index, kit::Cursor& beside) {
        return index == page.size()       ? gather_macs(number, page.set(), metadata, beside)
               : (kept >> index & 1) != 0 ? queue_.read_lines(page.part(index, 1), beside)
                                          : kit::Task();
    };
    const Time began = at.now();
    co_await kit::together(page.size() + 1, at, fetch);

    const crypto::Counter renewed{metadata.counters.of(0).major + 1, 0};
    for (unsigned index = 0; index < page.size(); ++index) {
        const std::uint64_t line = page.address_of(index);
        if ((foreign >> index & 1) != 0)
            continue;
        Time ready = at.now();
        if ((kept >> index & 1) == 0) {
            room[index] = lines.blocks[index - index_of(lines.address)];
        } else if (ready = units.open(began, ready, 1); open(line, room[index], metadata)) {
            others.push_back(page[index]);
        } else {
            tuple.blocks.push_back(page[index]); // A line that was tampered with must go on failing.
            observer_->alarmed(line, forged);
            continue;
        }
        tuple.blocks.push_back(seal(page[index], renewed, metadata));
        tuple.ready = std::max(tuple.ready, units.seal(ready, 1));
    }
    tuple.lines = tuple.blocks.size();
    metadata.counters.set(0, renewed);
    metadata.counters.set_foreign(foreign);
    add_macs(number, page.set(), metadata, tuple);
}

bool EncryptionEngine::peek(Lines lines, LineSet& foreign) {
    crypto::SplitCounters counters{.has_domains = has_domains_};
    if (!queue_.peek({layout_.counters_of(page_of(lines.address)), {&counters.block, 1}}) || !queue_.peek(lines))
        return false;
    foreign = counters.foreign() & lines.set();
    for (std::size_t index = 0; index < lines.size() && foreign != lines.set(); ++index) {
        const std::uint64_t line = lines.address_of(index);
        const crypto::Counter counter = counters.of(index_of(line));
        if (counter != crypto::Counter{} && (foreign & only_line(line)) == 0)
            lines.blocks[index] = held_->cipher.apply(line, counter, lines.blocks[index]);
    }
    return true;
}

} // namespace coffer::memory
