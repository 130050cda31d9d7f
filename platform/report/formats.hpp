#pragma once

#include "platform/report/results.hpp"

namespace coffer::report {

// docs/regression.md describes these. In each, whatever came from a user stays text.
std::string to_csv(const Results& results);
std::string to_junit(const Results& results);
std::string to_html(Results results);
/// The published figures and the claims, and the tables of the files that report those.
std::string to_markdown(const Results& results);
/// The published figures alone, in order of id.
std::string figures_to_csv(const Results& results);

/// Quoted if need be, and never a spreadsheet's formula.
std::string csv_cell(const std::string& text);

} // namespace coffer::report
