#include "platform/script/script.hpp"

#include "platform/bench/bench.hpp"
#include "platform/report/text.hpp"
#include "platform/script/catalog_calls.hpp"
#include "platform/script/platform_files.hpp"

#include <algorithm>

namespace coffer::script {
namespace {

std::vector<std::string> with_tags(std::vector<std::string> tags, const Table& more) {
    for (const auto& entry : more.entries()) {
        const auto tag = entry.second.as<std::string>("a tag");
        if (tag.empty() || tag.find_first_of(", \t\n") != std::string::npos)
            throw kit::InputError("a tag must be one word with no comma, not {}", entry.second.describe());
        if (std::ranges::count(tags, tag) == 0)
            tags.push_back(tag);
    }
    return tags;
}

support::Sweep sweep_of(const Table& axes) {
    support::Sweep sweep;
    for (const auto& [key, list] : axes.entries()) {
        const auto axis = key.as<std::string>("a swept parameter's name");
        if (axis == "seed" || axis == "timing")
            throw kit::InputError("a scenario may sweep only parameters; for its {0}, use --sweep {0}=...", axis);
        std::vector<std::string> values;
        for (const auto& entry : list.as<Table>("the values of " + axis).entries())
            values.push_back(setting_text(entry.second, axis));
        sweep.add(axis, values);
    }
    return sweep;
}

} // namespace

Script::Script(const std::filesystem::path& path, std::uint64_t seed, Limits limits)
    : lua(seed), path_(path), limits_(limits) {
    lua.define("scenario", [this](const Table& fields) { declare(fields); });
    lua.define("tags", [this](const Table& tags) { tags_ = with_tags(tags_, tags); });
    lua.define("platform", [this](const Table& fields) {
        recipe_from(fields);
        declares_platforms_ = true;
    });
    define_catalog(lua, machines::catalog());
    define_expect(lua);
    define_report(lua, comparison_);
    for (const auto define :
         {define_attacker, define_debian, define_fault, define_file, define_fsencr, define_guest, define_host,
          define_owner, define_pmem, define_pmo, define_power, define_sim, define_submit})
        define(*this);
    impose_limits();
    lua.run_file(path);
    lua.lift_limits(); // A run's process is watched from outside.
    loaded_ = true;
    if (declares_platforms_ && !scenarios_.empty())
        throw kit::InputError(
            "{}: it declares both platforms and scenarios; move the platforms to a file of their own, "
            "and name that in `platforms`",
            path.string());
    if (scenarios_.empty() && !declares_platforms_)
        throw kit::InputError("{}: it declares no scenario; add scenario {{ name = ..., run = function() ... end }}",
                              path.string());
}

void Script::impose_limits() {
    lua.impose(limits_, "it was stopped at the time limit; raise --time-limit if it needs longer");
}

void Script::declare(const Table& fields) {
    if (loaded_)
        throw kit::InputError("a scenario must be declared as the file loads, not within another");
    Options options(fields);
    const auto run = options.get<Value>("run");
    Scenario scenario{.name = support::valid_utf8(options.get("name", path_.stem().string())),
                      .place = lua.place(),
                      .sweep = sweep_of(options.get("sweep", lua.new_table())),
                      .fast_forwards = options.get("fast_forward", false),
                      .tags = with_tags(tags_, options.get("tags", lua.new_table())),
                      .run = Function(run),
                      .compare = options.get<std::optional<Function>>("compare")};
    const auto platforms = options.get<Value>("platforms"), needs = options.get<Value>("needs");
    scenario.settings = settings_of(options.get("set", lua.new_table()));
    options.finish();
    run.as<Function>("run");
    if (scenario.name.empty())
        throw kit::InputError("the name is empty; give one, or leave it out");

    choose_platforms(scenario, platforms, needs);
    if (std::ranges::count(scenarios_, scenario.name, &Scenario::name) > 0)
        throw kit::InputError("this file has another scenario named \"{}\"; give each a name of its own",
                              scenario.name);
    scenarios_.push_back(std::move(scenario));
}

/// With both, `platforms` is a sample of the stock platforms that meet the needs.
void Script::choose_platforms(Scenario& scenario, const Value& platforms, const Value& needs) const {
    const machines::Catalog& catalog = machines::catalog();
    std::vector<std::string>& names = scenario.platforms;
    for (const std::string& reference : strings_of(platforms, "platforms"))
        for (const std::string& name : platform_files().resolve(reference, path_.parent_path()))
            if (std::ranges::count(names, name) == 0)
                names.push_back(name);
    if (!needs.is_nil()) {
        scenario.needs = {catalog, strings_of(needs, "needs")};
        names = names.empty() ? scenario.needs.met_in(catalog) : with_added_platforms(names, scenario.needs, catalog);
    }
    const auto all_have = [&](bool machines::Parts::*part) {
        return !names.empty() &&
               std::ranges::all_of(names, [&](const std::string& name) { return catalog.find(name).parts.*part; });
    };
    scenario.parts = {all_have(&machines::Parts::drive), all_have(&machines::Parts::persistent_memory)};
}

void Script::run(const Scenario& scenario, bench::Bench& bench, report::Result& result) {
    bench_ = &bench;
    result_ = &result;
    try {
        bench.supervisor.require(scenario.parts);
        if (const auto unmet = scenario.needs.unmet_by({result.capabilities.begin(), result.capabilities.end()}))
            bench.supervisor.skip("the platform " + *unmet);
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

void Script::compare(const Scenario& scenario, const std::vector<report::Result>& runs, Comparison comparison) {
    const Table by_name = lua.new_table(), in_order = lua.new_table();
    std::int64_t count = 0;
    const auto texts = [this](const kit::Settings& settings) {
        return lua.new_table({settings.begin(), settings.end()});
    };
    for (const report::Result& result : runs) {
        const Table run = lua.new_table({{"platform", result.platform},
                                         {"family", result.family},
                                         {"capabilities", set_of(lua, result.capabilities)},
                                         {"metrics", table_of(result.metrics)},
                                         {"parameters", texts(result.parameters)},
                                         {"sweep", texts(result.sweep)}});
        if (by_name.get(result.platform).is_nil())
            by_name.set(result.platform, run);
        in_order.set(++count, run);
    }
    const Value length = lua.function("#runs", [count](const Interpreter::Values&) { return count; });
    const Table missed = lua.new_table();
    const Value index = lua.function("runs", [in_order, missed](const Value&, const Value& key) {
        if (key.is_string())
            missed.set(key, true);
        return in_order.get(key);
    });
    lua.set_metatable(by_name, lua.new_table({{"__index", index}, {"__len", length}}));
    comparison_ = comparison;
    impose_limits();
    try {
        (*scenario.compare)({by_name});
    } catch (const kit::InputError& error) {
        // One that names no platforms is written for all, and may trip over those that -p left out.
        for (const machines::Platform& platform : machines::catalog().platforms())
            if (scenario.platforms.empty() && !missed.get(platform.name).is_nil())
                throw report::Skipped("it needs a run on {} ({})", platform.name, error.what());
        throw;
    }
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

bench::Bench& Script::bench_with(const machines::Parts& parts) const {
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
