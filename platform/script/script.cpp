#include "platform/script/script.hpp"

#include "platform/bench/bench.hpp"
#include "platform/machines/catalog.hpp"

#include <algorithm>

namespace coffer::script {

Script::Script(const std::filesystem::path& path, std::uint64_t seed) : lua(seed), path_(path) {
    lua.define("scenario", [this](const Table& fields) { declare(fields); });
    define_expect(lua);
    for (const auto define : {define_attacker, define_fault, define_file, define_fsencr, define_guest, define_host,
                              define_owner, define_pmem, define_pmo, define_power, define_sim, define_submit})
        define(*this);
    lua.run_file(path);
    loaded_ = true;
    if (scenarios_.empty())
        throw kit::InputError("{}: it declares no scenario; add scenario {{ name = ..., run = function() ... end }}",
                              path.string());
}

void Script::declare(const Table& fields) {
    if (loaded_)
        throw kit::InputError("a scenario must be declared as the file loads, not within another");
    Options options(fields);
    const auto run = options.get<Value>("run");
    Scenario scenario{.name = options.get("name", path_.stem().string()),
                      .place = lua.place(),
                      .run = Function(run),
                      .compare = options.get<std::optional<Function>>("compare")};
    const auto platforms = options.get("platforms", lua.new_table()), settings = options.get("set", lua.new_table());
    const auto needs = options.get<std::string>("needs", "");
    options.finish();
    run.as<Function>("run");

    for (const auto& entry : platforms.entries()) {
        const std::string& name = machines::catalog().find(entry.second.as<std::string>("a platform")).name;
        if (std::ranges::count(scenario.platforms, name) == 0)
            scenario.platforms.push_back(name);
    }
    if (!needs.empty() && ((needs != "drive" && needs != "pmem") || !scenario.platforms.empty()))
        throw kit::InputError("give either platforms, or needs = \"drive\" or \"pmem\" for all that have one");
    if (!needs.empty())
        scenario.platforms = machines::catalog().names_with({needs == "drive", needs == "pmem"});
    const auto all_have = [&](bool machines::Parts::*part) {
        return !scenario.platforms.empty() && std::ranges::all_of(scenario.platforms, [part](const std::string& name) {
            return machines::catalog().find(name).parts.*part;
        });
    };
    scenario.needs = {all_have(&machines::Parts::drive), all_have(&machines::Parts::persistent_memory)};

    for (const auto& [key, value] : settings.entries()) {
        const auto name = key.as<std::string>("a parameter's name");
        scenario.settings[name] = setting_text(value, name);
    }
    if (std::ranges::count(scenarios_, scenario.name, &Scenario::name) > 0)
        throw kit::InputError("this file has another scenario named \"{}\"; give each a name of its own",
                              scenario.name);
    scenarios_.push_back(std::move(scenario));
}

void Script::run(const Scenario& scenario, bench::Bench& bench, report::Result& result) {
    bench_ = &bench;
    result_ = &result;
    try {
        bench.supervisor.require(scenario.needs);
        bench.power.on();
        scenario.run({result.platform});
        after_run();
    } catch (const kit::Failure&) {
        if (!bench.supervisor.skipped())
            throw;
    }
    if (bench.supervisor.skipped())
        throw report::Skipped("{}", *bench.supervisor.skipped());
}

void Script::compare(const Scenario& scenario, const std::vector<report::Result>& results) {
    const Table by_name = lua.new_table(), in_order = lua.new_table();
    std::int64_t count = 0;
    for (const report::Result& result : results) {
        const Table parameters = lua.new_table({result.parameters.begin(), result.parameters.end()});
        const Table run = lua.new_table(
            {{"platform", result.platform}, {"metrics", table_of(result.metrics)}, {"parameters", parameters}});
        by_name.set(result.platform, run);
        in_order.set(++count, run);
    }
    const Value length = lua.function("#runs", [count](const Interpreter::Values&) { return count; });
    lua.set_metatable(by_name, lua.new_table({{"__index", in_order}, {"__len", length}}));
    (*scenario.compare)({by_name});
}

bench::Bench& Script::bench() const {
    if (bench_ == nullptr)
        throw kit::InputError("there is no machine here; call it from a scenario's run function");
    return *bench_;
}

report::Result& Script::result() const {
    bench();
    return *result_;
}

bench::Bench& Script::bench_with(machines::Parts parts) const {
    bench().supervisor.require(parts);
    return bench();
}

std::filesystem::path Script::resolve(const std::string& name) const {
    const std::filesystem::path beside = path_.parent_path() / name;
    std::error_code not_there;
    return std::filesystem::is_regular_file(beside, not_there) ? beside : std::filesystem::path(name);
}

Table Script::table_of(const kit::Metrics& metrics) {
    return lua.new_table({metrics.begin(), metrics.end()});
}

} // namespace coffer::script
