#pragma once

#include "platform/workload/memory_formats.hpp"
#include "platform/workload/trace_formats.hpp"

namespace coffer::workload {

/// The format of a file: of block traces, of memory traces or, if neither, fio's job files.
struct FormatChoice {
    std::string_view name;
    const TraceFormat* block = nullptr;
    const MemoryFormat* memory = nullptr;

    /// Throws if --unit was given.
    void refuse_unit(const std::filesystem::path& path, std::string_view unit) const;
};

/// The format that --format names or, if `name` is empty, that the file's first lines have. Throws kit::InputError.
FormatChoice choose_format(const std::filesystem::path& path, std::string_view name);

} // namespace coffer::workload
