#include "platform/bench/explorer.hpp"
#include "platform/script/script.hpp"

namespace coffer::script {
namespace {

void cut_at(bench::PowerControl& power, const Table& fields) {
    Options options(fields);
    const auto after = options.get<std::optional<Time>>("after");
    const auto symbol = options.get<std::optional<std::string>>("symbol");
    const auto change = options.get<std::optional<std::uint64_t>>("change");
    options.finish();
    if (after.has_value() + symbol.has_value() + change.has_value() != 1 || change == 0U)
        throw kit::InputError("give one of after = time, symbol = name and change = number, counted from 1");
    power.arm({after, symbol, change});
}

Interpreter::Values explore(Script& script, const Table& fields) {
    Options options(fields);
    const auto work = options.get<Function>("work"), check = options.get<Function>("check");
    const auto one_in = options.get<std::uint64_t>("one_in", 1);
    options.finish();
    const bench::Exploration found = bench::explore(
        script.bench(), [&] { work(); },
        [&] {
            const Value outcome = check();
            if (outcome.contents() == Value(false).contents())
                throw kit::Failure("check returned false");
            return outcome.is_string() ? outcome.as<std::string>("") : "";
        },
        one_in);
    report::Result& result = script.result();
    const auto earlier = result.metrics.find("cut points explored");
    result.record("cut points explored", (earlier == result.metrics.end() ? 0 : earlier->second) + found.points);
    return {found.points, script.lua.new_table({found.outcomes.begin(), found.outcomes.end()})};
}

} // namespace

void define_power(Script& script) {
    script.lua.define("power.on", [&] { script.bench().power.on(); });
    script.lua.define("power.cut", [&] { script.bench().power.cut(); });
    script.lua.define("power.cut_at", [&](const Table& fields) { cut_at(script.bench().power, fields); });
    script.lua.define("power.explore", [&](const Table& fields) { return explore(script, fields); });
}

} // namespace coffer::script
