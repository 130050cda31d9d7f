#include "platform/report/baseline.hpp"
#include "platform/report/formats.hpp"
#include "platform/report/json.hpp"
#include "platform/report/table.hpp"
#include "tests/fuzz/target.hpp"

#include <algorithm>

namespace coffer::fuzz {
namespace {

using namespace report;

std::size_t count_of(std::string_view part, std::string_view text) {
    std::size_t count = 0;
    for (std::size_t at = 0; (at = text.find(part, at)) != text.npos; ++at)
        ++count;
    return count;
}

std::size_t rows_in(std::string_view csv) {
    bool quoted = false;
    return std::ranges::count_if(csv, [&](char letter) { return !(quoted ^= letter == '"') && letter == '\n'; });
}

bool check_results(std::string_view input) {
    Results results;
    if (!accepts([&] { results = parse_results(input); }, ""))
        return false;
    const std::string written = to_json(results);
    require(to_json(parse_results(written)) == written, "what is written reads back as the same results");
    require(rows_in(to_csv(results)) == 1 + results.runs.size(), "no text adds a row to the CSV");
    require(count_of("<testcase", to_junit(results)) == results.runs.size(), "no text adds an element to the XML");

    Runs runs;
    for (const Result& run : results.runs)
        runs.push_back(&run);
    require(!replay_table(runs).empty() == std::ranges::any_of(results.runs, &Result::has_passed),
            "there is a table if a run has passed");

    std::optional<Baseline> baseline;
    if (accepts([&] { baseline.emplace(results, kit::Settings{}); }, ""))
        require(baseline->check(baseline->updated(results)).failures.empty(), "a baseline accepts its own runs");
    return true;
}

Samples results_files() {
    Result run{.file = "a.lua", .scenario = "one", .platform = "fessd", .timing = "at", .seed = 1};
    run.sweep = run.parameters = {{"ssd.buffer.size", "32KiB"}};
    run.record("io.reads", 4381);
    run.latencies["io"] = {{1.5e3, 7}};
    Result failed = run;
    failed.end(Outcome::bad_input, "<testcase>, \"quoted\"\n=1");
    return {to_json({.tolerances = {{"io.*", "2%"}}, .runs = {run, failed}}),
            to_json({.shard = Shard{2, 3, 4, "plan"}, .runs = {run}})};
}

} // namespace

const Target results_file{"results-file", check_results, results_files};

} // namespace coffer::fuzz
