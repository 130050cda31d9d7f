#pragma once

#include "platform/report/results.hpp"

#include <filesystem>

namespace coffer::report {

/// A results file, as docs/regression.md describes it.
std::string to_json(const Results& results);
/// Gives back all but what the scenarios' `compare` gives anew. Throws InputError.
Results parse_results(std::string_view text);
Results read_results(const std::filesystem::path& path);

/// All of a result, between a run's process and its parent.
std::string pack(const Result& result);
Result unpack(std::string_view packed);

} // namespace coffer::report
