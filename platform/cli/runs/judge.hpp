#pragma once

#include "platform/cli/runs/verdicts.hpp"
#include "platform/script/script.hpp"

namespace coffer::cli {

/// Does what takes several runs: it sets them side by side, and calls their scenario's `compare`. It works from results
/// alone, in a load of the script that no run has seen, so it finds the same wherever they were made.
class Judge {
public:
    Judge(Verdicts& verdicts, script::Script::Limits limits) : verdicts_(verdicts), limits_(limits) {}

    /// Announces a result. `next` is what is known of the one that will follow, if any.
    void take(report::Result result, const report::Result* next);

private:
    const script::Scenario& scenario_of(const report::Result& run);
    void tabulate(const std::vector<std::size_t>& places) const;
    void compare(const std::vector<std::size_t>& places);

    Verdicts& verdicts_;
    script::Script::Limits limits_;
    std::vector<std::size_t> to_tabulate_, to_compare_; ///< Their places among those announced

    std::deque<script::Script> scripts_; ///< The last is in use
    std::tuple<std::string, std::uint64_t, kit::Settings> loaded_for_;
    std::size_t scenarios_passed_ = 0;
};

} // namespace coffer::cli
