#include "platform/workload/fio_file.hpp"

#include "platform/workload/fields.hpp"
#include "platform/workload/line_reader.hpp"

namespace coffer::workload::fio {
namespace {

/// Each job copies the global settings, so their number needs a bound.
constexpr std::size_t max_settings = 256;

/// fio ends a line at either character, wherever it stands.
std::string_view without_comment(std::string_view line) {
    return trimmed(line.substr(0, line.find_first_of(";#")));
}

Setting setting_of(std::string_view line, const LineReader& lines) {
    const std::size_t equals = line.find('=');
    const std::string_view value = equals == line.npos ? "" : unquoted(line.substr(equals + 1));
    if (equals != line.npos && value.empty())
        lines.fail("{} has no value; give one, or remove the line", shown(line));
    return {lines.place(), lowered(trimmed(line.substr(0, equals))), std::string(value)};
}

} // namespace

bool is_section(std::string_view line) {
    line = without_comment(line);
    return line.starts_with('[') && line.ends_with(']');
}

std::vector<Section> read_job_file(const std::filesystem::path& path) {
    LineReader lines(path);
    std::vector<Section> jobs;
    std::vector<Setting> global;
    std::vector<Setting>* settings = nullptr;
    while (const auto whole = lines.next()) {
        const std::string_view line = without_comment(*whole);
        if (line.empty())
            continue;
        if (!is_section(line)) {
            if (line.starts_with('['))
                lines.fail("the heading {} does not end with ']'; correct it", shown(line));
            if (settings == nullptr)
                lines.fail("{} is outside any section; put [global] or [a job's name] above it", shown(line));
            if (settings->size() == max_settings)
                lines.fail("a job has over {} options; remove the repeats", max_settings);
            settings->push_back(setting_of(line, lines));
        } else if (matches(trimmed(line.substr(1, line.size() - 2)), "global")) {
            settings = &global;
        } else {
            if (jobs.size() == max_jobs)
                lines.fail("there are over {} jobs; use fewer", max_jobs);
            settings = &jobs.emplace_back(Section{lines.place(), global}).settings;
        }
    }
    if (jobs.empty())
        lines.fail("the file ends without a job, so it has no request; add a section such as [job]");
    return jobs;
}

} // namespace coffer::workload::fio
