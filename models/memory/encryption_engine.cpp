#include "models/memory/encryption_engine.hpp"

#include "models/kit/parallel.hpp"

namespace coffer::memory {
namespace {

constexpr Alarm forged = "its MAC does not match";

std::size_t word_of(std::uint64_t line) {
    return index_of(line) % macs_per_block;
}

} // namespace

EncryptionEngine::EncryptionEngine(const kit::Device& controller, Protection& protection, Link& link, WriteQueue& queue,
                                   Observer*& observer, const MakeFreshness& make_freshness)
    : controller_(controller), protection_(protection), layout_(link.layout()), queue_(queue), observer_(observer),
      secret_(controller, "secret", {1, sizeof(crypto::Key)}, kit::Trust::on_chip),
      aes_unit_(controller.power(), 1, *protection.aes_latency, protection.pads),
      hash_units_(controller.power(), *protection.pipelined ? crypto::TreeShape::most_levels + 1 : 1,
                  *protection.hash_latency, protection.hashes),
      freshness_(make_freshness({controller, protection, link, queue, hash_units_})),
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

std::optional<Block> EncryptionEngine::open(const PlacedBlock& ciphertext, crypto::Counter counter, const Block& macs,
                                            Time counter_ready, kit::Cursor& at) {
    at.advance_to(std::max(aes_unit_.book(0, counter_ready), hash_units_.book(0, at.now())));
    const std::uint64_t mac = macs[word_of(ciphertext.address)];
    if (counter == crypto::Counter{}) // Never written, so it must be as it left the factory.
        return mac == 0 && crypto::is_blank(ciphertext.block) ? std::optional(Block{}) : std::nullopt;
    if (mac != mac_of(ciphertext, counter))
        return std::nullopt;
    return held_->cipher.apply(ciphertext.address, counter, ciphertext.block);
}

PlacedBlock EncryptionEngine::seal(const PlacedBlock& plaintext, crypto::Counter counter, Block& macs, Time start,
                                   Time& done) {
    done = std::max(done, hash_units_.book(0, aes_unit_.book(0, start)));
    const PlacedBlock ciphertext{plaintext.address, held_->cipher.apply(plaintext.address, counter, plaintext.block)};
    macs[word_of(plaintext.address)] = mac_of(ciphertext, counter);
    return ciphertext;
}

kit::Task EncryptionEngine::fetch_macs(std::uint64_t line, Block& macs, kit::Cursor& at) {
    const std::uint64_t address = layout_.macs_of(line);
    if (const Block* cached = held_->macs.find(address)) {
        macs = *cached;
        co_return;
    }
    ++protection_.mac_misses;
    co_await queue_.read(address, macs, at);
    held_->macs.put(address, macs);
}

kit::Task EncryptionEngine::gather(std::uint64_t line, Metadata& metadata, kit::Cursor& at) {
    const kit::Branch macs(at, [&](kit::Cursor& beside) { return fetch_macs(line, metadata.macs, beside); });
    const std::uint64_t address = layout_.counters_of(page_of(line));
    if (const Block* cached = held_->counters.find(address)) {
        metadata.counters.block = *cached;
    } else {
        ++protection_.counter_misses;
        co_await freshness_->fetch(page_of(line), metadata.counters.block, metadata.alarm, at);
        if (metadata.alarm.empty())
            held_->counters.put(address, metadata.counters.block);
    }
    metadata.counters_ready = at.now();
    co_await macs.join(at);
}

kit::Task EncryptionEngine::read(std::uint64_t line, Block& plaintext, Alarm& alarm, kit::Cursor& at) {
    PlacedBlock ciphertext{line};
    Metadata metadata;
    co_await page_locks_->acquire(page_of(line));
    const kit::Branch data(at, [&](kit::Cursor& beside) { return queue_.read(line, ciphertext.block, beside); });
    co_await gather(line, metadata, at);
    page_locks_->release(page_of(line), at.scheduler());
    co_await data.join(at);

    alarm = metadata.alarm;
    if (!alarm.empty())
        co_return;
    const crypto::Counter counter = metadata.counters.of(index_of(line));
    if (const auto opened = open(ciphertext, counter, metadata.macs, metadata.counters_ready, at)) {
        plaintext = *opened;
    } else {
        alarm = forged;
        held_->macs.forget(layout_.macs_of(line)); // It may be the MAC that was changed, and only on the bus.
    }
}

kit::Task EncryptionEngine::prefetch(std::uint64_t line, kit::Cursor& at) {
    Metadata metadata;
    co_await page_locks_->acquire(page_of(line));
    co_await gather(line, metadata, at);
    page_locks_->release(page_of(line), at.scheduler());
}

kit::Task EncryptionEngine::write(std::uint64_t line, const Block& plaintext, Alarm& alarm, Time& durable,
                                  kit::Cursor& at) {
    Metadata metadata;
    co_await page_locks_->acquire(page_of(line));
    co_await gather(line, metadata, at);
    alarm = metadata.alarm;

    const PlacedBlock written{line, plaintext};
    const crypto::Counter counter = metadata.counters.after(index_of(line));
    Plaintexts plaintexts;
    Tuple tuple;
    if (alarm.empty() && counter.minor == 0) {
        co_await reencrypt(written, metadata.counters, tuple, plaintexts, at);
    } else if (alarm.empty()) {
        tuple.lines = 1;
        tuple.blocks.reserve(3 + crypto::TreeShape::most_levels);
        tuple.blocks.push_back(seal(written, counter, metadata.macs, at.now(), tuple.ready));
        tuple.blocks.push_back({layout_.macs_of(line), metadata.macs});
    }
    const std::size_t counters_at = tuple.blocks.size();
    if (alarm.empty()) {
        metadata.counters.set(index_of(line), counter);
        tuple.blocks.push_back({layout_.counters_of(page_of(line)), metadata.counters.block});
        co_await freshness_->cover(page_of(line), tuple, alarm, at);
    }
    if (alarm.empty()) {
        for (std::size_t index = tuple.lines; index < counters_at; ++index)
            held_->macs.put(tuple.blocks[index].address, tuple.blocks[index].block);
        held_->counters.put(tuple.blocks[counters_at].address, metadata.counters.block);
        observer_->wrote(written);
        observer_->encrypted(written, counter);
        for (const PlacedBlock& other : plaintexts)
            observer_->encrypted(other, counter);
        durable = queue_.post(std::move(tuple));
    }
    page_locks_->release(page_of(line), at.scheduler());
}

/// The whole page is one tuple, so a cut leaves all of it under the old major counter or all under the new.
kit::Task EncryptionEngine::reencrypt(const PlacedBlock& written, const crypto::SplitCounters& counters, Tuple& tuple,
                                      Plaintexts& plaintexts, kit::Cursor& at) {
    ++protection_.reencryptions;
    const std::uint64_t first = page_of(written.address) * page_size;
    const auto page = std::make_unique<Page>();
    const auto fetch = [&](std::size_t index, kit::Cursor& beside) {
        const std::size_t block = index - page->lines.size();
        return index < page->lines.size()
                   ? queue_.read(first + index * line_size, page->lines[index], beside)
                   : fetch_macs(first + block * macs_per_block * line_size, page->macs[block], beside);
    };
    const Time began = at.now();
    co_await kit::together(page->lines.size() + page->macs.size(), at, fetch);

    const crypto::Counter renewed = counters.after(index_of(written.address));
    tuple.lines = page->lines.size();
    for (unsigned index = 0; index < tuple.lines; ++index) {
        const PlacedBlock old{first + index * line_size, page->lines[index]};
        Block& macs = page->macs[index / macs_per_block];
        kit::Cursor opened = at;
        if (old.address == written.address) {
            tuple.blocks.push_back(seal(written, renewed, macs, at.now(), tuple.ready));
        } else if (const auto plaintext = open(old, counters.of(index), macs, began, opened)) {
            plaintexts.push_back({old.address, *plaintext});
            tuple.blocks.push_back(seal(plaintexts.back(), renewed, macs, opened.now(), tuple.ready));
        } else {
            tuple.blocks.push_back(old); // A line that was tampered with must go on failing.
            observer_->alarmed(old.address, forged);
        }
    }
    for (std::size_t block = 0; block < page->macs.size(); ++block)
        tuple.blocks.push_back({layout_.macs_of(first + block * macs_per_block * line_size), page->macs[block]});
}

bool EncryptionEngine::peek(std::uint64_t line, Block& plaintext) {
    crypto::SplitCounters counters;
    if (!queue_.peek(layout_.counters_of(page_of(line)), counters.block) || !queue_.peek(line, plaintext))
        return false;
    if (const crypto::Counter counter = counters.of(index_of(line)); counter != crypto::Counter{})
        plaintext = held_->cipher.apply(line, counter, plaintext);
    return true;
}

} // namespace coffer::memory
