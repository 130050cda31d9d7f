#include "platform/cli/latency_rows.hpp"

#include "platform/report/formats.hpp"
#include "platform/support/files.hpp"

#include <array>
#include <cstring>
#include <ostream>

namespace coffer::cli {

LatencyRows::LatencyRows(const report::Result& run)
    : file_(std::tmpfile(), std::fclose), cells_(report::csv_cell(run.platform)) {
    if (!file_)
        throw kit::InputError("--latencies needs a temporary file for each run: {}", std::strerror(errno));
    for (const auto& [axis, value] : run.sweep) {
        heading_ += ',' + report::csv_cell("sweep." + axis);
        cells_ += ',' + report::csv_cell(value);
    }
}

void LatencyRows::add(std::uint64_t number, std::string_view operation, std::uint64_t place, std::uint64_t length,
                      Time arrival, Time latency) const {
    fmt::print(file_.get(), "{},{},{},{},{},{:.3f},{:.3f}\n", cells_, number, operation, place, length, to_ns(arrival),
               to_ns(latency));
}

void LatencyRows::write(const std::filesystem::path& path, const std::deque<LatencyRows>& runs,
                        std::string_view columns) {
    support::write_file(path, [&](std::ostream& out) {
        out << runs.front().heading_ << ",request,operation," << columns << ",arrival_ns,latency_ns\n";
        for (const LatencyRows& rows : runs) {
            std::rewind(rows.file_.get());
            for (std::array<char, 4096> row; std::fgets(row.data(), row.size(), rows.file_.get()) != nullptr;)
                if (std::string_view(row.data()).ends_with('\n')) // A run that was stopped may have left half of one.
                    out << row.data();
        }
    });
}

} // namespace coffer::cli
