#pragma once

#include "models/memory/freshness.hpp"
#include "models/memory/page_counters.hpp"

namespace coffer::memory {

/// Gives the encryption engine counters that it can trust, from the metadata caches or through the scheme that proves
/// them fresh, and takes them back changed. The caller holds the page's lock.
class CounterStore {
public:
    using MakeFreshness = std::function<std::unique_ptr<Freshness>(const Freshness::Means&)>;

    struct Plan {
        Protection* protection = nullptr;
        MakeFreshness make_freshness = {};
        Scanner scanner = {};
        bool has_domains = false;
    };

    CounterStore(const kit::Device& controller, Plan plan, Link& link, WriteQueue& queue, TimedUnits& hash_units);

    Freshness& freshness() { return *freshness_; }
    const Scanner& scanner() const { return plan_.scanner; }

    /// A file's page gets its file counters too: at the same time if they were `expected`, and otherwise afterwards.
    kit::Task load(std::uint64_t page, bool expected, crypto::Lookup lookup, PageCounters& counters, Alarm& alarm,
                   kit::Cursor& at);

    struct Change {
        const PageCounters& counters;
        bool of_both; ///< Blocks
        bool persist; ///< With this tuple, or else only when they are evicted
    };
    /// Unless it raises the alarm, the tuple is to be posted as soon as this ends.
    kit::Task store(std::uint64_t page, Change change, Tuple& tuple, Alarm& alarm, kit::Cursor& at);

    /// With no time, no checks and no side effects.
    bool peek(std::uint64_t page, PageCounters& counters) const;

    /// See Freshness::erase.
    void erase();

private:
    /// Which of a page's two blocks are to be fetched.
    struct Missing {
        bool memory, file;
        bool file_if_any = false; ///< The file counters are looked up afterwards, if the page turns out to have some
        crypto::Lookup lookup = crypto::Lookup::first;
    };

    crypto::MetadataCache& add_cache(const kit::Device& controller, Bytes size);
    const Block* cached(std::uint64_t address) const;
    /// False if the cache has them, and `counters` now does.
    bool misses_file_counters(std::uint64_t page, crypto::Lookup lookup, PageCounters& counters);
    kit::Task fetch(std::uint64_t page, Missing missing, PageCounters& counters, Alarm& alarm, kit::Cursor& at);

    Plan plan_;
    const Layout& layout_;
    WriteQueue& queue_;
    std::deque<kit::HeldUp<crypto::MetadataCache>> caches_;
    crypto::MetadataCache &memory_cache_, &node_cache_, &file_cache_; ///< They may all be one
    std::unique_ptr<Freshness> freshness_;
};

} // namespace coffer::memory
