#include "platform/cli/runs/verdicts.hpp"

#include "platform/report/formats.hpp"
#include "platform/report/json.hpp"
#include "platform/support/console.hpp"
#include "platform/support/files.hpp"
#include "platform/support/firmware.hpp"
#include "platform/support/shell.hpp"

#include <algorithm>

namespace coffer::cli {
namespace {

using report::Outcome;
using report::Result;

std::string next_steps(const Result& result) {
    std::string text;
    if (result.has_failed() && !result.command.empty())
        text += fmt::format("  repeat: {}\n", with_own_path(result.command, result.environment));
    if (!result.evidence.empty())
        text += fmt::format("  kept in: {}\n", support::for_shell(result.evidence));
    return text;
}

} // namespace

Verdicts::Verdicts(const Options& options, Command whole)
    : results{support::version(), whole.text()}, options_(options), whole_(std::move(whole)) {
    if (options.baseline.empty())
        return;
    std::error_code ignored;
    const bool is_there = std::filesystem::exists(options.baseline, ignored);
    if (!is_there && !options.updates_baseline)
        throw kit::InputError("{}: there is no such baseline; make it with --update-baseline",
                              options.baseline.string());
    baseline_.emplace(is_there ? report::read_results(options.baseline) : report::Results{}, options.tolerances);
    if (baseline_->is_empty() && options.updates_baseline)
        return;
    if (baseline_->is_empty())
        throw kit::InputError("{}: it has no run that passed, so it would check nothing", options.baseline.string());
    for (const auto& [pattern, tolerance] : options.tolerances)
        if (!baseline_->has_metric_like(pattern))
            throw kit::InputError("--tolerance: the baseline has no metric like '{}'", pattern);
}

void Verdicts::announce(Result result) {
    constexpr std::array words{"passed", "skipped", "FAILED", "ERROR", "ERROR"};
    support::say("{}", result.output);
    for (const std::string& note : result.notes)
        if (said_.insert(note).second)
            support::say("note: {}\n", note);
    if (result.outcome == Outcome::bad_input) {
        if (said_.insert(result.message).second)
            support::say_to(stderr, "coffer: {}\n{}", result.message, next_steps(result));
    } else if (result.outcome != Outcome::interrupted) {
        support::say("{:<8}{}{}{}\n{}", words.at(static_cast<std::size_t>(result.outcome)), result.label(),
                     result.message.empty() ? "" : ": ", result.message, next_steps(result));
    }
    result.trim_output();
    announced_.add(result);
    outcomes_.push_back(result.outcome);
}

void Verdicts::gather() {
    while (gathered_ < announced_.size())
        results.runs.push_back(announced_.at(gathered_++));
}

void Verdicts::apply_baseline() {
    gather();
    report::Baseline::Verdict verdict = baseline_->check(results);
    const std::string file = options_.baseline;
    results.changes = std::move(verdict.changes);
    const bool is_sound = std::ranges::none_of(results.runs, &Result::has_failed) &&
                          std::ranges::any_of(results.runs, &Result::has_passed);
    if (options_.updates_baseline && is_sound) {
        for (const Result& change : verdict.failures)
            support::say("{:<8}{}: {}\n", "changed", change.label(), change.message);
        support::replace_file(file, report::to_json(baseline_->updated(results)));
        return support::say("note: {} now holds these results\n", file);
    }
    if (options_.updates_baseline)
        support::say("note: {} is left as it was, since not every run passed\n", file);
    else if (verdict.new_runs + verdict.new_metrics > 0)
        support::say("note: {} lacks {} of the runs and {} of the others' metrics; --update-baseline adds them\n", file,
                     verdict.new_runs, verdict.new_metrics);
    for (Result& failure : verdict.failures) {
        failure.environment = whole_.variables;
        failure.command = whole_.with(options_.command, {"baseline", "tolerance"}).text();
        announce(std::move(failure));
    }
}

void Verdicts::summarise() const {
    const auto count = [&](Outcome outcome) { return std::ranges::count(outcomes_, outcome); };
    const auto unfinished = count(Outcome::interrupted);
    support::say("{} passed, {} failed, {} skipped{}\n", count(Outcome::passed),
                 count(Outcome::failed) + count(Outcome::bad_input) + count(Outcome::crashed), count(Outcome::skipped),
                 unfinished > 0 ? fmt::format(", {} not finished at the interruption", unfinished) : "");
}

void Verdicts::write_files() {
    if (!options_.json.empty() || !options_.csv.empty() || !options_.junit.empty() || !options_.reports.empty())
        gather();
    if (!options_.json.empty())
        support::write_file(options_.json, report::to_json(results));
    if (!options_.csv.empty())
        support::write_file(options_.csv, report::to_csv(results));
    for (const std::filesystem::path& page : options_.reports)
        support::write_file(page, page.extension() == ".md"    ? report::to_markdown(results)
                                  : page.extension() == ".csv" ? report::figures_to_csv(results)
                                                               : report::to_html(results));
    if (!options_.junit.empty())
        support::write_file(options_.junit, report::to_junit(results));
}

int Verdicts::conclude(bool summary) {
    for (const Result& unannounced : results.runs)
        outcomes_.push_back(unannounced.outcome);
    if (baseline_)
        apply_baseline();
    if (summary)
        summarise();
    write_files();
    return report::exit_status(outcomes_.empty() ? Outcome::passed : std::ranges::max(outcomes_));
}

} // namespace coffer::cli
