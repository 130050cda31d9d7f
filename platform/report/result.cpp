#include "platform/report/result.hpp"

#include <boost/json.hpp>
#include <boost/locale/encoding_utf.hpp>

#include <algorithm>
#include <bit>
#include <cmath>

namespace coffer::report {
namespace {

namespace json = boost::json;

constexpr int format = 1;

/// A script's strings may hold any bytes, and JSON only UTF-8.
std::string valid(const std::string& text) {
    return boost::locale::conv::utf_to_utf<char>(text);
}

json::array array_of(const std::vector<std::string>& texts) {
    json::array array;
    for (const std::string& text : texts)
        array.emplace_back(valid(text));
    return array;
}

/// `number` writes a metric's value.
template <typename Number>
json::object object_of(const Result& result, Number number) {
    constexpr std::array statuses{"passed", "skipped", "failed", "error", "error"};
    json::object metrics;
    for (const auto& [name, value] : result.metrics)
        metrics[valid(name)] = number(value);
    return {{"scenario", valid(result.scenario)},
            {"platform", result.platform},
            {"timing", result.timing},
            {"seed", result.seed},
            {"status", statuses.at(static_cast<std::size_t>(result.outcome))},
            {"message", valid(result.message)},
            {"notes", array_of(result.notes)},
            {"parameters", json::value_from(result.parameters)},
            {"metrics", metrics}};
}

} // namespace

void Result::record(const std::string& name, double value) {
    if (metrics.insert_or_assign(name, value).second)
        headline.push_back(name);
}

void Result::add_notes(const std::vector<std::string>& more) {
    for (const std::string& note : more)
        if (std::ranges::count(notes, note) == 0)
            notes.push_back(note);
}

void Result::describe(const workload::Workload& work) {
    add_notes(work.notes);
    double& squeezed = metrics["workload.squeezed"];
    squeezed = squeezed != 0 || work.squeezed;
}

void Result::attempt(const std::function<void()>& action) {
    const auto end = [this](Outcome how, std::string why) {
        outcome = how;
        message = std::move(why);
    };
    try {
        action();
    } catch (const Skipped& error) {
        end(Outcome::skipped, error.what());
    } catch (const kit::Failure& error) {
        end(Outcome::failed, error.what());
    } catch (const kit::InputError& error) {
        end(Outcome::bad_input, error.what());
    } catch (const std::exception& error) {
        end(Outcome::crashed, fmt::format("the simulator crashed: {}", error.what()));
    }
}

int exit_status(Outcome outcome) {
    constexpr std::array statuses{0, 0, 1, 2, 3};
    return statuses.at(static_cast<std::size_t>(outcome));
}

std::string to_json(const std::vector<Result>& results) {
    json::array runs;
    for (const Result& result : results)
        runs.push_back(object_of(result, [](double value) {
            const bool whole = std::trunc(value) == value && std::abs(value) < 0x1p53;
            return whole ? json::value(static_cast<std::int64_t>(value)) : json::value(value);
        }));
    return json::serialize(json::object{{"format", format}, {"runs", runs}}) + '\n';
}

// Metrics travel as their bits, since parsing a decimal may change the last one.
std::string pack(const Result& result) {
    json::object object = object_of(result, [](double value) { return std::bit_cast<std::uint64_t>(value); });
    object["outcome"] = static_cast<int>(result.outcome);
    object["headline"] = array_of(result.headline);
    object["guest_status"] = result.guest_status;
    object["failed_cut"] = result.failed_cut;
    return json::serialize(object);
}

Result unpack(std::string_view packed) {
    const json::value object = json::parse(packed);
    Result result;
    const auto take = [&]<typename T>(const char* name, T& field) { field = json::value_to<T>(object.at(name)); };
    take("scenario", result.scenario);
    take("platform", result.platform);
    take("timing", result.timing);
    take("seed", result.seed);
    take("message", result.message);
    take("notes", result.notes);
    take("parameters", result.parameters);
    take("headline", result.headline);
    take("guest_status", result.guest_status);
    take("failed_cut", result.failed_cut);
    result.outcome = static_cast<Outcome>(object.at("outcome").as_int64());
    for (const auto& metric : object.at("metrics").as_object())
        result.metrics[metric.key()] = std::bit_cast<double>(metric.value().to_number<std::uint64_t>());
    return result;
}

} // namespace coffer::report
