#pragma once

#include <string>
#include <vector>

namespace coffer::bench {
class Bench;
}

namespace coffer::cli {

/// A heading and a Markdown table for each block of registers that software sees. It turns the power on, and reads the
/// registers before any core has run, so the bench is of no use afterwards.
std::string register_tables(bench::Bench& bench);

/// Of several platforms: each block once, as the first to have it gives it.
std::string merge_register_tables(const std::vector<std::string>& platforms);

} // namespace coffer::cli
