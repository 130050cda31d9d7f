#include "platform/workload/workload.hpp"

#include "platform/workload/fio_file.hpp"
#include "platform/workload/fio_plan.hpp"
#include "platform/workload/format_choice.hpp"
#include "platform/workload/trace.hpp"

namespace coffer::workload {
namespace {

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
    const FormatChoice format = choose_format(path, options.format);
    if (format.memory != nullptr)
        throw kit::InputError("{}: {} is a format of memory traces, which a drive cannot replay; name a block trace "
                              "or a fio job file, or replay this on a platform with persistent memory",
                              path.string(), format.name);
    if (format.block == nullptr || format.block->recognises)
        format.refuse_unit(path, options.unit);
    if (format.block != nullptr)
        return open_trace({path, *format.block, unit}, options.drive_blocks);
    return fio::plan(fio::read_job_file(path), options);
}

Workload fio_job(const std::vector<std::pair<std::string, std::string>>& job, const Options& options) {
    fio::Section section{.place = "fio job", .scripted = true};
    for (const auto& [name, value] : job)
        section.settings.push_back({section.place, lowered(name), value});
    return fio::plan({section}, options);
}

} // namespace coffer::workload
