#include "models/memory/encryption_engine.hpp"

#include "models/memory/osiris.hpp"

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

CryptoUnits units_for(kit::Power& power, Protection& protection) {
    return {{power, 1, *protection.aes_latency, protection.pads, protection.aes_busy},
            {power, *protection.pipelined ? crypto::TreeShape::most_levels + 1 : 1, *protection.hash_latency,
             protection.hashes, protection.hash_busy}};
}

} // namespace

EncryptionEngine::EncryptionEngine(const kit::Device& controller, const CounterStore::Plan& plan, Link& link,
                                   WriteQueue& queue, Observer*& observer, OpenTunnelTable* keys)
    : units(units_for(controller.power(), *plan.protection)),
      secret(controller, "secret", {1, sizeof(crypto::Key)}, queue.trust), controller_(controller),
      protection_(*plan.protection), layout_(link.layout()), queue_(queue), observer_(observer), keys_(keys),
      counters_(controller, plan, link, queue, units.hashes),
      held_(controller.power(), {.macs = {*protection_.mac_cache, Protection::ways}}), page_locks_(controller.power()) {
    if (keys != nullptr)
        file_aes_.emplace(controller.power(), 1, *protection_.aes_latency, protection_.files->pads,
                          protection_.files->aes_busy);
    controller.context().protection_bytes += protection_.mac_cache->count;
}

kit::Task EncryptionEngine::start(kit::Cursor& at) {
    if (secret.find(0).empty())
        controller_.power().carry([this] { controller_.context().random.fill(secret.touch(0)); });
    crypto::Key key;
    secret.read(0, key);
    const crypto::Mac keys(key);
    held_->cipher = LineCipher(keys);
    if (protection_.stop_loss() > 1 && queue_.has_roots()) {
        Osiris osiris(protection_, held_->cipher, layout_, queue_);
        co_await osiris.recover(counters_.scanner(), at);
    }
    co_await freshness().recover(keys, at);
}

void EncryptionEngine::erase() {
    secret.clear();
    held_.reset();
    counters_.erase();
}

LineSet EncryptionEngine::cleared_lines(const PageCounters& counters, LineSet among) const {
    LineSet cleared = 0;
    for (; keys_ != nullptr && among != 0; among &= among - 1)
        if (const unsigned line = std::countr_zero(among); counters.memory.of(line).minor == 0)
            cleared |= LineSet{1} << line;
    return cleared;
}

LineSet EncryptionEngine::open(Lines lines, LineSet wanted, Metadata& metadata) const {
    const PageCounters& counters = metadata.counters;
    const LineSet cleared = cleared_lines(counters, wanted);
    LineSet failed = 0, encrypted = 0;
    std::array<std::uint64_t, crypto::SplitCounters::lines> macs;
    crypto::Mac::Batch batch = held_->cipher.mac_batch();
    for (std::size_t index = 0; index < lines.size(); ++index) {
        const std::uint64_t line = lines.address_of(index);
        if ((wanted & only_line(line)) == 0)
            continue;
        if (counters.memory.of(index_of(line)) == crypto::Counter{}) { // It must be as it left the factory.
            if (metadata.mac_of(line) != 0 || !crypto::is_blank(lines.blocks[index]))
                failed |= only_line(line);
        } else if ((cleared & only_line(line)) != 0) {
            lines.blocks[index] = {};
        } else {
            encrypted |= only_line(line);
            LineCipher::add_mac(batch, lines[index], counters, macs[index]);
        }
    }
    batch.finish();

    for (; encrypted != 0; encrypted &= encrypted - 1) {
        const std::size_t index = std::countr_zero(encrypted) - index_of(lines.address);
        if (const std::uint64_t line = lines.address_of(index); macs[index] == metadata.mac_of(line))
            lines.blocks[index] = held_->cipher.apply(lines[index], counters, metadata.tunnel.pads());
        else
            failed |= only_line(line);
    }
    return failed;
}

PlacedBlock EncryptionEngine::seal(const PlacedBlock& plaintext, const PageCounters& counters, const Tunnel& tunnel,
                                   Metadata& metadata, crypto::Mac::Batch& macs) const {
    const PlacedBlock ciphertext{plaintext.address, held_->cipher.apply(plaintext, counters, tunnel.pads())};
    LineCipher::add_mac(macs, ciphertext, counters, metadata.mac_of(plaintext.address));
    return ciphertext;
}

Time EncryptionEngine::file_pads(const Tunnel& tunnel, Time earliest, std::int64_t lines) {
    return tunnel.key ? file_aes_->book(0, std::max(earliest, tunnel.ready), lines) : earliest;
}

std::uint64_t EncryptionEngine::macs_address(std::uint64_t page, unsigned block) const {
    return layout_.macs_of(page * page_size + std::uint64_t{block} * macs_per_block * line_size);
}

kit::Task EncryptionEngine::fetch_macs(std::uint64_t address, Block& macs, kit::Cursor& at) {
    const Time began = at.now();
    ++protection_.mac_counts.misses;
    co_await queue_.read(address, macs, at);
    protection_.mac_counts.stall += at.now() - began;
    held_->macs.put(address, macs);
}

kit::Task EncryptionEngine::find_macs(std::uint64_t page, unsigned block, Metadata& metadata, kit::Cursor& at) {
    const std::uint64_t address = macs_address(page, block);
    const Block* cached = held_->macs.find(address);
    if (cached == nullptr)
        return fetch_macs(address, metadata.macs[block], at);
    protection_.mac_counts.hit(metadata.lookup);
    metadata.macs[block] = *cached;
    return {};
}

kit::Task EncryptionEngine::find_macs_in_all(std::uint64_t page, unsigned first, unsigned last, Metadata& metadata,
                                             kit::Cursor& at) {
    const auto find = [&](std::size_t index, kit::Cursor& beside) {
        return find_macs(page, first + index, metadata, beside);
    };
    co_await kit::together(last - first + 1, at, find);
}

kit::Task EncryptionEngine::gather_macs(std::uint64_t page, LineSet wanted, Metadata& metadata, kit::Cursor& at) {
    if (wanted == 0)
        return {};
    const auto [first, last] = blocks_for(wanted);
    return first == last ? find_macs(page, first, metadata, at) : find_macs_in_all(page, first, last, metadata, at);
}

kit::Task EncryptionEngine::gather(std::uint64_t page, LineSet wanted, bool of_file, Metadata& metadata,
                                   kit::Cursor& at) {
    metadata.fetching_macs.emplace(at,
                                   [&](kit::Cursor& beside) { return gather_macs(page, wanted, metadata, beside); });
    kit::Task loading = counters_.load(page, of_file, metadata.lookup, metadata.counters, metadata.alarm, at);
    if (of_file || !loading.done())
        return await_counters_and_key(std::move(loading), of_file, metadata, at);
    metadata.counters_ready = at.now();
    return metadata.fetching_macs->join(at);
}

kit::Task EncryptionEngine::await_counters_and_key(kit::Task loading, bool of_file, Metadata& metadata,
                                                   kit::Cursor& at) {
    co_await loading;
    metadata.counters_ready = at.now();
    if (of_file && metadata.alarm.empty() && !metadata.counters.is_file())
        metadata.alarm = denial::not_a_file;
    if (of_file && metadata.alarm.empty())
        co_await keys_->find(metadata.counters.handle(), metadata.lookup, metadata.tunnel, metadata.alarm, at);
    co_await metadata.fetching_macs->join(at);
}

kit::Task EncryptionEngine::read(Lines lines, LineSet& sealed, Alarm& alarm, kit::Cursor& at, bool of_file) {
    const kit::Span span(probe_, at, "verify and decrypt", kit::hex("address", lines.address));
    const std::uint64_t page = page_of(lines.address);
    Metadata metadata;
    co_await page_locks_->acquire(page);
    const kit::Branch data(at, [&](kit::Cursor& beside) { return queue_.read_lines(lines, beside); });
    co_await gather(page, lines.set(), of_file, metadata, at);
    page_locks_->release(page, at.scheduler());
    co_await data.join(at);
    if (!metadata.alarm.empty()) {
        alarm = metadata.alarm;
        co_return;
    }

    const LineSet foreign = metadata.counters.memory.foreign() & lines.set();
    const int count = std::popcount(lines.set() & ~foreign);
    sealed = metadata.counters.is_file() && !of_file ? lines.set() : foreign;
    at.advance_to(units.open(metadata.counters_ready, at.now(), count));
    at.advance_to(file_pads(metadata.tunnel, {}, count));
    for (LineSet failed = open(lines, lines.set() & ~foreign, metadata); failed != 0; failed &= failed - 1) {
        alarm = forged;
        // It may be the MAC that was changed, and only on the bus.
        held_->macs.forget(macs_address(page, std::countr_zero(failed) / macs_per_block));
    }
}

kit::Task EncryptionEngine::prefetch(Write write, crypto::Lookup lookup, LineSet& foreign, kit::Cursor& at) {
    const std::uint64_t page = page_of(write.lines.address);
    Metadata metadata;
    metadata.lookup = lookup;
    co_await page_locks_->acquire(page);
    co_await gather(page, write.foreign ? 0 : write.lines.set(), write.of_file, metadata, at);
    page_locks_->release(page, at.scheduler());
    foreign = metadata.alarm.empty() ? metadata.counters.memory.foreign() : 0;
}

kit::Task EncryptionEngine::write(Write write, Alarm& alarm, Time& durable, kit::Cursor& at) {
    const Lines lines = write.lines;
    Update update(page_of(lines.address), write.holds_place, at.flow());
    const kit::Span span(probe_, at, "encrypt", kit::hex("address", lines.address));
    Metadata& metadata = update.metadata;
    metadata.lookup = crypto::Lookup::repeated;
    update.tuple.blocks.reserve(lines.size() + lines.size() / macs_per_block + 4 + crypto::TreeShape::most_levels);
    co_await page_locks_->acquire(update.page);
    co_await gather(update.page, write.foreign ? 0 : lines.set(), write.of_file, metadata, at);
    if (metadata.alarm.empty() && metadata.counters.is_file() && !write.of_file)
        metadata.alarm = denial::of_a_file;

    if (metadata.alarm.empty()) {
        if (write.foreign)
            adopt(lines, update);
        else if (overflows(lines, metadata.counters.memory))
            co_await reencrypt(lines, metadata.counters.handle(), metadata.tunnel, update, at);
        else
            encrypt(lines, update, at);
        co_await commit(update, write.of_file, at);
    }
    if ((alarm = metadata.alarm).empty()) {
        for (std::size_t index = 0; index < lines.size() && !write.foreign; ++index) {
            observer_->wrote(lines[index]);
            observer_->encrypted(lines[index], metadata.counters);
        }
        durable = post(update);
    }
    page_locks_->release(update.page, at.scheduler());
}

kit::Task EncryptionEngine::rebind(Rebinding rebinding, Alarm& alarm, Time& durable, kit::Cursor& at) {
    Update update(rebinding.page, true, at.flow());
    update.persists_counters = true;
    const kit::Span span(probe_, at, "rebind", kit::decimal("page", rebinding.page));
    Metadata& metadata = update.metadata;
    co_await page_locks_->acquire(update.page);
    if (rebinding.keeps) {
        Tunnel next;
        co_await gather(update.page, 0, true, metadata, at);
        if (metadata.alarm.empty())
            co_await keys_->find(rebinding.handle, metadata.lookup, next, metadata.alarm, at);
        if (metadata.alarm.empty() && metadata.counters.handle() != rebinding.handle)
            co_await reencrypt({}, rebinding.handle, next, update, at);
    } else {
        ++(rebinding.handle != 0 ? protection_.files->stamps : protection_.files->shreds);
        co_await counters_.load(update.page, true, metadata.lookup, metadata.counters, metadata.alarm, at);
        metadata.counters = metadata.counters.renewed_for(rebinding.handle);
    }
    if (metadata.alarm.empty())
        co_await commit(update, true, at);
    if ((alarm = metadata.alarm).empty()) {
        observer_->rebound(update.page, !rebinding.keeps);
        durable = post(update);
    }
    page_locks_->release(update.page, at.scheduler());
}

kit::Task EncryptionEngine::commit(Update& update, bool with_file_counters, kit::Cursor& at) {
    update.macs_end = update.tuple.blocks.size();
    return counters_.store(update.page, {update.metadata.counters, with_file_counters, update.persists_counters},
                           update.tuple, update.metadata.alarm, at);
}

Time EncryptionEngine::post(Update& update) {
    for (std::size_t index = update.tuple.lines; index < update.macs_end; ++index)
        held_->macs.put(update.tuple.blocks[index].address, update.tuple.blocks[index].block);
    for (const PlacedBlock& other : update.others)
        observer_->encrypted(other, update.metadata.counters);
    return queue_.post(std::move(update.tuple));
}

/// The minor counters stay, so that none repeats when the lines come back to this domain.
void EncryptionEngine::adopt(Lines lines, Update& update) {
    crypto::SplitCounters& counters = update.metadata.counters.memory;
    for (std::size_t index = 0; index < lines.size(); ++index)
        update.tuple.blocks.push_back(lines[index]);
    update.tuple.lines = lines.size();
    update.persists_counters = true;
    counters.set_foreign(counters.foreign() | lines.set());
}

void EncryptionEngine::encrypt(Lines lines, Update& update, kit::Cursor& at) {
    Metadata& metadata = update.metadata;
    crypto::Mac::Batch macs = held_->cipher.mac_batch();
    for (std::size_t index = 0; index < lines.size(); ++index) {
        const unsigned place = index_of(lines.address_of(index));
        const std::uint64_t minor = metadata.counters.memory.after(place).minor;
        metadata.counters.set_minor(place, minor);
        update.persists_counters |= protection_.stop_loss() == 1 || minor % protection_.stop_loss() == 0;
        update.tuple.blocks.push_back(seal(lines[index], metadata.counters, metadata.tunnel, metadata, macs));
    }
    macs.finish();
    update.tuple.lines = lines.size();
    const Time start = std::max(at.now(), metadata.tunnel.ready);
    update.tuple.ready = std::max(units.seal(start, std::ssize(lines.blocks)),
                                  file_pads(metadata.tunnel, start, std::ssize(lines.blocks)));
    metadata.counters.memory.set_foreign(metadata.counters.memory.foreign() & ~lines.set());
    add_macs(lines.set(), update);
}

void EncryptionEngine::add_macs(LineSet lines, Update& update) const {
    const auto [first, last] = blocks_for(lines);
    for (unsigned block = first; block <= last; ++block)
        update.tuple.blocks.push_back({macs_address(update.page, block), update.metadata.macs[block]});
}

/// The whole page is one tuple, so a cut leaves all of it under the old major counters or all under the new.
kit::Task EncryptionEngine::reencrypt(std::optional<Lines> written, Handle owner, Tunnel tunnel, Update& update,
                                      kit::Cursor& at) {
    protection_.reencryptions += written.has_value();
    Metadata& metadata = update.metadata;
    Tuple& tuple = update.tuple;
    PageOfLines room;
    const Lines page{update.page * page_size, room};
    const LineSet fresh = written ? written->set() : 0, foreign = metadata.counters.memory.foreign() & ~fresh;
    const LineSet kept = ~(foreign | fresh | cleared_lines(metadata.counters, page.set()));
    const auto fetch = [&](std::size_t index, kit::Cursor& beside) {
        return index == page.size()       ? gather_macs(update.page, page.set(), metadata, beside)
               : (kept >> index & 1) != 0 ? queue_.read_lines(page.part(index, 1), beside)
                                          : kit::Task();
    };
    const Time began = at.now();
    co_await kit::together(page.size() + 1, at, fetch);

    PageCounters renewed = metadata.counters.renewed_for(owner);
    renewed.memory.set_foreign(foreign);
    const LineSet failed = open(page, kept, metadata);
    crypto::Mac::Batch macs = held_->cipher.mac_batch();
    for (LineSet left = kept | fresh; left != 0; left &= left - 1) {
        const unsigned index = std::countr_zero(left);
        const std::uint64_t line = page.address_of(index);
        renewed.set_minor(index, keys_ != nullptr); // With FsEncr, zero would say that it was cleared.
        Time ready = at.now();
        if ((fresh >> index & 1) != 0) {
            room[index] = written->blocks[index - index_of(written->address)];
        } else if (ready = std::max(units.open(began, ready, 1), file_pads(metadata.tunnel, began, 1));
                   (failed >> index & 1) == 0) {
            update.others.push_back(page[index]);
        } else {
            tuple.blocks.push_back(page[index]); // A line that was tampered with must go on failing.
            observer_->alarmed(line, forged);
            continue;
        }
        tuple.blocks.push_back(seal(page[index], renewed, tunnel, metadata, macs));
        tuple.ready = std::max({tuple.ready, units.seal(ready, 1), file_pads(tunnel, ready, 1)});
    }
    macs.finish();
    tuple.lines = tuple.blocks.size();
    metadata.counters = renewed;
    update.persists_counters = true;
    add_macs(page.set(), update);
}

bool EncryptionEngine::peek(Lines lines, LineSet& sealed, bool of_file) {
    PageCounters counters;
    if (!counters_.peek(page_of(lines.address), counters) || !queue_.peek(lines))
        return false;
    const Tunnel tunnel = of_file && counters.is_file() ? keys_->peek(counters.handle()) : Tunnel{};
    const LineSet foreign = counters.memory.foreign() & lines.set();
    sealed = counters.is_file() && !of_file ? lines.set() : foreign;
    for (std::size_t index = 0; index < lines.size() && foreign != lines.set(); ++index) {
        const std::uint64_t line = lines.address_of(index);
        if (cleared_lines(counters, only_line(line)) != 0)
            lines.blocks[index] = {};
        else if (counters.memory.of(index_of(line)) != crypto::Counter{} && (foreign & only_line(line)) == 0)
            lines.blocks[index] = held_->cipher.apply(lines[index], counters, tunnel.pads());
    }
    return tunnel.key.has_value() == of_file;
}

} // namespace coffer::memory
