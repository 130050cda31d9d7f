#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace coffer::workload::fio {

struct Setting {
    std::string place; ///< "FILE:LINE"
    std::string name;  ///< In lower case
    std::string value; ///< Empty for a bare name
};

/// A job as it was written: the settings of the [global] sections above it, and then its own.
struct Section {
    std::string place;
    std::vector<Setting> settings;
    bool scripted = false; ///< From a scenario, where KiB means 1024 as it does in the rest of the script
};

/// Most clones in a workload, which is fio's own limit.
inline constexpr unsigned max_jobs = 4096;

bool is_section(std::string_view line);

/// At least one job, or kit::InputError.
std::vector<Section> read_job_file(const std::filesystem::path& path);

} // namespace coffer::workload::fio
