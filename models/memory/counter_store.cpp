#include "models/memory/counter_store.hpp"

namespace coffer::memory {
namespace {

bool misses_cache(crypto::MetadataCache& cache, crypto::CacheCounts& counts, crypto::Lookup lookup,
                  std::uint64_t address, Block& block) {
    const Block* cached = cache.find(address);
    if (cached == nullptr) {
        ++counts.misses;
        return true;
    }
    counts.hit(lookup);
    block = *cached;
    return false;
}

} // namespace

CounterStore::CounterStore(const kit::Device& controller, Plan plan, Link& link, WriteQueue& queue,
                           TimedUnits& hash_units)
    : plan_(std::move(plan)), layout_(link.layout()), queue_(queue),
      memory_cache_(add_cache(controller, *plan_.protection->counter_cache)),
      node_cache_(add_cache(controller, *plan_.protection->tree_cache)),
      file_cache_(plan_.protection->files ? add_cache(controller, *plan_.protection->files->counter_cache)
                                          : memory_cache_),
      freshness_(plan_.make_freshness({controller, *plan_.protection, link, queue, hash_units, node_cache_,
                                       plan_.scanner, std::bind_front(&CounterStore::cached, this)})) {
    const Protection& protection = *plan_.protection;
    const bool has_nodes =
        *protection.scheme == Protection::Scheme::tree || *protection.scheme == Protection::Scheme::hot_tree;
    for (const auto& cache : caches_)
        if (has_nodes || &*cache != &node_cache_ || caches_.size() == 1)
            controller.context().protection_bytes += cache->size().count;
}

crypto::MetadataCache& CounterStore::add_cache(const kit::Device& controller, Bytes size) {
    const Bytes shared = plan_.protection->counters ? *plan_.protection->counters->shared_cache : 0_B;
    if (shared == 0_B || caches_.empty())
        caches_.emplace_back(controller.power(),
                             crypto::MetadataCache(shared == 0_B ? size : shared, Protection::ways));
    return *caches_.back();
}

bool CounterStore::misses_file_counters(std::uint64_t page, crypto::Lookup lookup, PageCounters& counters) {
    return misses_cache(file_cache_, plan_.protection->files->counter_counts, lookup, layout_.file_counters_of(page),
                        counters.file.block);
}

kit::Task CounterStore::load(std::uint64_t page, bool expected, crypto::Lookup lookup, PageCounters& counters,
                             Alarm& alarm, kit::Cursor& at) {
    counters.memory.has_domains = plan_.has_domains;
    const bool memory = misses_cache(memory_cache_, plan_.protection->counter_counts, lookup, layout_.counters_of(page),
                                     counters.memory.block);
    const bool file = (expected || counters.is_file()) && misses_file_counters(page, lookup, counters);
    return memory || file ? fetch(page, {memory, file, memory && !expected, lookup}, counters, alarm, at) : kit::Task();
}

kit::Task CounterStore::fetch(std::uint64_t page, Missing missing, PageCounters& counters, Alarm& alarm,
                              kit::Cursor& at) {
    const bool memory = missing.memory, file = missing.file;
    std::array<PlacedBlock, 2> both{{{layout_.counters_of(page)}, {layout_.file_counters_of(page)}}};
    const Time began = at.now();
    co_await freshness_->fetch(page, std::span(both).subspan(!memory, memory + file), alarm, at);
    if (memory)
        plan_.protection->counter_counts.stall += at.now() - began;
    if (file)
        plan_.protection->files->counter_counts.stall += at.now() - began;
    const auto take = [&](const PlacedBlock& fetched, crypto::MetadataCache& cache, Block& block) {
        block = fetched.block;
        if (const auto evicted = cache.put(fetched.address, block))
            queue_.post({.blocks = {*evicted}, .ready = at.now()});
    };
    if (memory && alarm.empty())
        take(both[0], memory_cache_, counters.memory.block);
    if (file && alarm.empty())
        take(both[1], file_cache_, counters.file.block);
    if (missing.file_if_any && alarm.empty() && counters.is_file() &&
        misses_file_counters(page, missing.lookup, counters))
        co_await fetch(page, {.memory = false, .file = true}, counters, alarm, at);
}

kit::Task CounterStore::store(std::uint64_t page, Change change, Tuple& tuple, Alarm& alarm, kit::Cursor& at) {
    std::array<PlacedBlock, 2> both{{{layout_.counters_of(page), change.counters.memory.block},
                                     {layout_.file_counters_of(page), change.counters.file.block}}};
    const std::span leaves = std::span(both).first(1 + change.of_both);
    if (change.persist)
        tuple.blocks.insert(tuple.blocks.end(), leaves.begin(), leaves.end());
    const std::ptrdiff_t own = std::ssize(tuple.blocks);
    co_await freshness_->cover(page, leaves, tuple, alarm, at);
    if (!alarm.empty())
        co_return;
    for (const PlacedBlock& leaf : leaves)
        if (const auto evicted =
                (&leaf == both.data() ? memory_cache_ : file_cache_).put(leaf.address, leaf.block, !change.persist))
            tuple.blocks.push_back(*evicted);

    // What made room may be these very counters as they were, and must not follow the new ones to memory.
    const auto is_stale = [&](const PlacedBlock& block) {
        return block.address - both[0].address < leaves.size() * line_size;
    };
    tuple.blocks.erase(std::remove_if(tuple.blocks.begin() + own, tuple.blocks.end(), is_stale), tuple.blocks.end());
}

const Block* CounterStore::cached(std::uint64_t address) const {
    return (layout_.are_file_counters(address) ? file_cache_ : memory_cache_).peek(address);
}

bool CounterStore::peek(std::uint64_t page, PageCounters& counters) const {
    const auto peek_at = [this](std::uint64_t address, Block& block) {
        const Block* held = cached(address);
        if (held != nullptr)
            block = *held;
        return held != nullptr || queue_.peek({address, {&block, 1}});
    };
    counters.memory.has_domains = plan_.has_domains;
    return peek_at(layout_.counters_of(page), counters.memory.block) &&
           (!layout_.has_file_counters() || peek_at(layout_.file_counters_of(page), counters.file.block));
}

void CounterStore::erase() {
    for (auto& cache : caches_)
        cache.reset();
    freshness_->erase();
}

} // namespace coffer::memory
