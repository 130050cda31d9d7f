#pragma once

#include "models/kit/registry.hpp"
#include "models/kit/units.hpp"
#include "platform/bench/power/cut_address.hpp"
#include "platform/machines/parts.hpp"
#include "platform/support/spare_slots.hpp"

#include <atomic>
#include <filesystem>
#include <optional>

namespace coffer::bench {

/// How far a run has come, in memory that it shares with whoever shows it.
struct Progress {
    enum class Stage { running, prefilling, replaying, exploring };
    std::atomic<Stage> stage;
    std::atomic<std::uint64_t> done, total; ///< A total of zero is unknown
    std::atomic<std::uint64_t> commands;
};

/// How the drives are aged before a run: not at all, in whichever way is quickest, or by really writing.
enum class Precondition { none, steady, written };

/// All that decides one run, apart from what it is to do.
struct Setup {
    std::string platform;
    machines::Parts parts;
    kit::Settings settings;
    bool approximately_timed = true;
    bool fast_forwards = false; ///< It is loosely timed up to its first mark
    kit::Settings swept_delays; ///< They take these values at that mark
    std::uint64_t seed = 1;
    std::string ssd_firmware = "ssd";
    Precondition precondition = Precondition::none;
    std::filesystem::path state;
    bool saves_state = false;
    std::optional<CutAddress> only_cut;
    std::filesystem::path state_at_cut; ///< If given, that cut's state is saved here instead of being checked
    std::optional<Bytes> memory_limit;  ///< At which the run will be stopped
    std::string output_tag;             ///< Goes in the names of a job's logs, if the command has several runs
    Progress* progress = nullptr;
    support::SpareSlots* spare_slots = nullptr;

    void report(Progress::Stage stage, std::uint64_t done = 0, std::uint64_t total = 0) const {
        if (progress == nullptr)
            return;
        progress->stage.store(stage, std::memory_order_relaxed);
        progress->done.store(done, std::memory_order_relaxed);
        progress->total.store(total, std::memory_order_relaxed);
    }
};

} // namespace coffer::bench
