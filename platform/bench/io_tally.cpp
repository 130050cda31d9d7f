#include "platform/bench/io_tally.hpp"

#include "models/kit/statistic.hpp"

#include <bit>
#include <cmath>

namespace coffer::bench {
namespace {

using enum workload::Operation;

constexpr int significant_bits = 11;

double ratio(double total, double count) {
    return count > 0 ? total / count : 0;
}

} // namespace

void IoTally::record(workload::Operation operation, std::uint64_t bytes, std::uint64_t verified_bytes, Time latency) {
    Total& total = totals_[static_cast<int>(operation)];
    ++total.requests;
    total.bytes += bytes;
    total.latency_ns += to_ns(latency);
    verified_bytes_ += verified_bytes;
    if (operation != read && operation != write)
        return;
    const auto picoseconds = static_cast<std::uint64_t>(latency.count());
    const std::size_t dropped = std::bit_width(picoseconds >> significant_bits);
    histogram_.resize(std::max(histogram_.size(), dropped + 1));
    histogram_[dropped].resize(1 << significant_bits);
    ++histogram_[dropped][picoseconds >> dropped];
    longest_ = std::max(longest_, latency);
}

double IoTally::percentile(double share) const {
    double rank = std::ceil(share * static_cast<double>(of(read).requests + of(write).requests));
    for (std::size_t dropped = 0; dropped < histogram_.size(); ++dropped)
        for (std::int64_t leading = 0; leading < std::ssize(histogram_[dropped]); ++leading)
            if ((rank -= static_cast<double>(histogram_[dropped][leading])) <= 0)
                return to_ns(std::min(Time{((leading + 1) << dropped) - 1}, longest_));
    return 0;
}

std::vector<std::pair<double, std::uint64_t>> IoTally::distribution() const {
    std::map<double, std::uint64_t> buckets;
    for (std::size_t dropped = 0; dropped < histogram_.size(); ++dropped) {
        for (std::uint64_t leading = 0; leading < histogram_[dropped].size(); ++leading) {
            const std::uint64_t picoseconds = leading << dropped, coarse = std::bit_width(picoseconds >> 5);
            if (const std::uint64_t count = histogram_[dropped][leading]; count > 0)
                buckets[to_ns(Time(((picoseconds >> coarse) + 1) << coarse))] += count;
        }
    }
    return {buckets.begin(), buckets.end()};
}

void IoTally::declare(const kit::Scope& scope, const std::function<Time()>& elapsed) const {
    const auto both = [this](auto Total::*field) { return static_cast<double>(of(read).*field + of(write).*field); };
    const auto seconds = [elapsed] { return to_ns(elapsed()) / 1e9; };
    const auto add = [&](auto name, auto unit, auto help, std::function<double()> value) {
        kit::Gauge(scope, name, unit, help, std::move(value));
    };
    add("reads", "count", "Read requests that succeeded", [this] { return of(read).requests; });
    add("writes", "count", "Write requests that succeeded", [this] { return of(write).requests; });
    add("read_bytes", "bytes", "Read", [this] { return of(read).bytes; });
    add("write_bytes", "bytes", "Written", [this] { return of(write).bytes; });
    add("mean_ns", "ns", "Mean latency of reads and writes, from arrival to completion",
        [both] { return ratio(both(&Total::latency_ns), both(&Total::requests)); });
    add("read_mean_ns", "ns", "The same of reads", [this] { return ratio(of(read).latency_ns, of(read).requests); });
    add("write_mean_ns", "ns", "The same of writes",
        [this] { return ratio(of(write).latency_ns, of(write).requests); });
    add("p50_ns", "ns", "Median latency of reads and writes, to 0.1%", [this] { return percentile(0.5); });
    add("p99_ns", "ns", "Their 99th percentile", [this] { return percentile(0.99); });
    add("p999_ns", "ns", "Their 99.9th percentile", [this] { return percentile(0.999); });
    add("max_ns", "ns", "Their longest", [this] { return to_ns(longest_); });
    add("requests_per_s", "1/s", "Reads and writes in a simulated second",
        [=] { return ratio(both(&Total::requests), seconds()); });
    add("bytes_per_s", "bytes/s", "Their bytes", [=] { return ratio(both(&Total::bytes), seconds()); });
}

void IoTally::declare_for_drive(const kit::Scope& scope, const std::function<Time()>& elapsed) const {
    declare(scope, elapsed);
    kit::Gauge(scope, "trims", "count", "Trim requests that succeeded", [this] { return of(trim).requests; });
    kit::Gauge(scope, "flushes", "count", "Flush requests that succeeded", [this] { return of(flush).requests; });
    kit::Gauge(scope, "verified_bytes", "bytes", "Read, and found right by the scoreboard",
               [this] { return verified_bytes_; });
}

} // namespace coffer::bench
