#pragma once

#include "models/kit/units.hpp"
#include "platform/report/result.hpp"

#include <cstdio>
#include <deque>
#include <filesystem>
#include <memory>

namespace coffer::cli {

/// One run's rows of --latencies, which its process writes and the parent joins to the others'.
class LatencyRows {
public:
    explicit LatencyRows(const report::Result& run);

    void add(std::uint64_t number, std::string_view operation, std::uint64_t place, std::uint64_t length, Time arrival,
             Time latency) const;

    /// `columns` name the place and the length.
    static void write(const std::filesystem::path& path, const std::deque<LatencyRows>& runs, std::string_view columns);

private:
    std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
    std::string heading_ = "platform", cells_; ///< That say which run it is
};

} // namespace coffer::cli
