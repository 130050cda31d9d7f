#include "models/kit/spelling.hpp"
#include "platform/bench/bench.hpp"
#include "platform/script/script.hpp"

#include <cmath>

namespace coffer::script {

void define_sim(Script& script) {
    Interpreter& lua = script.lua;

    lua.define("sim.now", [&] {
        script.bench();
        return std::chrono::floor<std::chrono::nanoseconds>(kit::now()).count();
    });
    lua.define("sim.wait", [&](Time duration) { script.bench().supervisor.wait(duration); });
    lua.define("sim.measure", [&] { script.bench().marks.begin_and_wait(); });
    lua.define("sim.platform", [&] { return script.result().platform; });
    lua.define("sim.has", [&](const Value& needs) {
        const std::vector<std::string>& own = script.result().capabilities;
        return !machines::Needs(machines::catalog(), strings_of(needs, "the needs")).unmet_by({own.begin(), own.end()});
    });
    lua.define("sim.timing", [&] { return script.bench().marks.is_warming_up() ? "lt" : script.result().timing; });
    lua.define("sim.skip", [&](const std::string& reason) { script.bench().supervisor.skip(reason); });

    lua.define("sim.stat", [&](const std::string& name) {
        const kit::Registry& registry = script.bench().machine.registry;
        const auto found = std::ranges::find(registry.statistics, name, &kit::StatisticInfo::name);
        if (found == registry.statistics.end())
            throw kit::InputError("there is no statistic '{}'; did you mean '{}'?", name,
                                  kit::nearest_key(name, registry.metrics()));
        return found->read();
    });

    lua.define("sim.parameter", [&](const std::string& name) {
        const kit::Settings& parameters = script.result().parameters;
        if (!parameters.contains(name))
            throw kit::InputError("there is no parameter '{}'; did you mean '{}'?", name,
                                  kit::nearest_key(name, parameters));
        return parameters.at(name);
    });

    lua.define("sim.metric", [&](const std::string& name, double value, const std::optional<Table>& fields) {
        Options options(fields);
        const bool listed = options.get("listed", true);
        options.finish();
        if (!std::isfinite(value))
            throw kit::InputError("'{}' must be a finite number, not {}", name, value);
        if (std::ranges::count(script.bench().machine.registry.statistics, name, &kit::StatisticInfo::name) > 0)
            throw kit::InputError("'{}' is one of the machine's own statistics; use another name", name);
        if (listed)
            script.result().record(name, value);
        else
            script.result().metrics[name] = value;
    });

    lua.define("sim.random", [&](std::uint64_t length) {
        workload::require_transferable(length);
        std::vector<std::uint8_t> bytes(length);
        script.bench().machine.context.random.fill(bytes);
        return Value(ByteView(bytes));
    });
}

} // namespace coffer::script
