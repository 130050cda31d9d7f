#include "platform/workload/workload.hpp"

#include "platform/workload/fio_file.hpp"
#include "platform/workload/fio_plan.hpp"
#include "platform/workload/trace.hpp"

namespace coffer::workload {
namespace {

constexpr std::string_view job_file = "fio";

std::string format_names() {
    std::string names;
    for (const TraceFormat& format : trace_formats())
        names += fmt::format("{}, ", format.name);
    return fmt::format("{}or {}", names, job_file);
}

std::string_view recognise(const std::filesystem::path& path) {
    // Looking past the first line finds the format behind a header, and lets that format explain a bad first line.
    constexpr int lines_to_try = 100;
    LineReader lines(path);
    Fields fields;
    std::string first;
    for (int tried = 0; tried < lines_to_try; ++tried) {
        const std::optional<std::string_view> line = lines.next();
        if (!line)
            break;
        if (fio::is_section(*line))
            return job_file;
        for (const TraceFormat& format : trace_formats()) {
            format.split(*line, fields);
            if (format.recognises && format.recognises(fields))
                return format.name;
        }
        if (is_five_columns(*line))
            lines.fail("the five columns {} state no units; give --format disksim (milliseconds, sectors) or "
                       "--format mqsim (nanoseconds, sectors), and --unit bytes if offsets and sizes are in bytes",
                       shown(*line));
        if (first.empty())
            first = fmt::format("{}: {}", lines.place(), shown(*line));
    }
    if (first.empty())
        lines.fail("the file ends without a request; name a trace or a fio job file");
    throw kit::InputError("{} starts no request in a known format; give --format with {} to see what that expects",
                          first, format_names());
}

std::uint64_t unit_bytes(std::string_view unit) {
    if (matches(unit, "bytes"))
        return 1;
    if (unit.empty() || matches(unit, "sectors"))
        return block_bytes;
    throw kit::InputError("--unit {} is unknown; choose bytes or sectors", shown(unit));
}

} // namespace

Workload open(const std::filesystem::path& path, const Options& options) {
    const std::uint64_t unit = unit_bytes(options.unit);
    const std::string name = options.format.empty() ? std::string(recognise(path)) : lowered(options.format);
    const auto format = std::find_if(trace_formats().begin(), trace_formats().end(),
                                     [&](const TraceFormat& each) { return each.name == name; });
    const bool is_trace = format != trace_formats().end();
    if (!is_trace && name != job_file)
        throw kit::InputError("--format {} is unknown; choose {}", shown(options.format), format_names());
    if (!options.unit.empty() && (!is_trace || format->recognises))
        throw kit::InputError("{}: the {} format has units of its own; leave out --unit", path.string(), name);
    if (is_trace)
        return open_trace({path, *format, unit}, options.drive_blocks);
    return fio::plan(fio::read_job_file(path), options);
}

Workload fio_job(const std::vector<std::pair<std::string, std::string>>& job, const Options& options) {
    fio::Section section{.place = "fio job", .scripted = true};
    for (const auto& [name, value] : job)
        section.settings.push_back({section.place, lowered(name), value});
    return fio::plan({section}, options);
}

} // namespace coffer::workload
