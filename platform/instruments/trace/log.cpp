#include "platform/instruments/trace/formats.hpp"

#include <fmt/format.h>

#include <cstdio>

namespace coffer::instruments::trace {
namespace {

/// Each line is one write, so those of runs that go at once do not mix.
class LogLines : public Sink {
public:
    explicit LogLines(std::string label) : label_(std::move(label)) {}

    void begin(const Activity& activity) override { print(activity.begin, activity, activity.what, activity.details); }

    void end(const Activity& activity, const Ending& ending) override {
        if (activity.is_mark)
            return;
        if (activity.probe->shape() == kit::Probe::Shape::wire) {
            if (ending.cause != Ending::Cause::end_of_run)
                print(ending.time, activity, "low", {});
            return;
        }
        const char* outcome = ending.cause == Ending::Cause::finished    ? "done"
                              : ending.cause == Ending::Cause::power_cut ? "cut off"
                                                                         : "unfinished";
        print(ending.time, activity,
              fmt::format("{} {} after {:.3f} us", activity.what, outcome, to_ns(ending.time - activity.begin) / 1e3),
              ending.details);
    }

private:
    void print(Time time, const Activity& activity, std::string_view what,
               const std::vector<kit::Detail>& details) const {
        const std::int64_t ns = std::chrono::round<std::chrono::nanoseconds>(time).count();
        std::string line = fmt::format("{}{:5}.{:09} {}: {}", label_, ns / std::nano::den, ns % std::nano::den,
                                       activity.probe->name(), what);
        for (const kit::Detail& detail : details)
            line += detail.base == kit::Detail::Base::decimal ? fmt::format(" {}={}", detail.name, detail.value)
                                                              : fmt::format(" {}={:#x}", detail.name, detail.value);
        line += activity.flow != 0 ? fmt::format(" flow={}\n", activity.flow) : "\n";
        std::fputs(line.c_str(), stderr);
    }

    std::string label_;
};

} // namespace

std::unique_ptr<Sink> log_lines(std::string label) {
    return std::make_unique<LogLines>(std::move(label));
}

} // namespace coffer::instruments::trace
