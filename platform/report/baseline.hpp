#pragma once

#include "platform/report/results.hpp"

namespace coffer::report {

/// Earlier results that later ones must agree with.
class Baseline {
public:
    /// `tolerances` go before its own. Throws InputError for one that is neither an amount nor a share.
    Baseline(Results recorded, kit::Settings tolerances);

    bool has_metric_like(const std::string& pattern) const;
    bool is_empty() const { return recorded_.runs.empty(); }

    struct Verdict {
        std::vector<Result> failures; ///< One for each scenario, and point of a sweep, that has changed or is missing
        std::vector<Change> changes;
        std::size_t new_runs = 0, new_metrics = 0;
    };
    Verdict check(const Results& results) const;

    /// The baseline that accepts these results.
    Results updated(const Results& results) const;

private:
    std::string tolerance_of(const std::string& metric) const;
    std::string differences(const Result& before, const Result& after, Verdict& verdict) const;

    Results recorded_; ///< Only the runs that passed
};

} // namespace coffer::report
