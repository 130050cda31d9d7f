#include "platform/bench/bench.hpp"
#include "platform/cli/commands.hpp"
#include "platform/cli/register_tables.hpp"
#include "platform/cli/runs/selection.hpp"
#include "platform/instruments/trace/tracer.hpp"
#include "platform/machines/platform_json.hpp"
#include "platform/report/json_text.hpp"
#include "platform/report/table.hpp"
#include "platform/support/files.hpp"
#include "platform/support/firmware.hpp"
#include "platform/support/fork.hpp"

#include <fmt/format.h>

#include <sstream>

namespace coffer::cli {
namespace {

std::string media_of(const nvdimm::PersistentMemory& pmem) {
    if (const nvdimm::Module& first = pmem.modules.front(); first.storage.is_external())
        return fmt::format("an outside memory of {} bytes", nvdimm::Storage::size_in_use(first.layout).count);
    return pmem.profile.has_banks ? "banks" : "RMW and AIT buffers -- media";
}

std::string diagram(const machines::Machine& machine) {
    const auto value = [&](std::string_view name) {
        return std::ranges::find(machine.registry.parameters, name, &kit::ParameterInfo::name)->value;
    };
    std::string text = fmt::format("  {} x RV64 hart, {}\n       |\n", value("host.harts"), value("host.clock"));
    if (machine.host.caches)
        text += fmt::format("  caches, {} + {} + {}\n       +- memory controller (protection: {}) -- DRAM, {}\n",
                            value("host.cache.l1.size"), value("host.cache.l2.size"), value("host.cache.l3.size"),
                            value("host.memory.protection"),
                            value("host.ram.size") + (machine.host.external_dram
                                                          ? fmt::format(", in an outside memory of {} bytes",
                                                                        machine.host.external_dram->cells.size())
                                                          : ""));
    if (machine.pmem)
        text += fmt::format(R"(       +- memory controller (protection: {}{})
       |       |  link
       |    {} x NVDIMM, {} ({}): {}{}
)",
                            value("nvm.protection"), machine.pmem->key_domain ? ", and a key for each file" : "",
                            value("nvdimm.count"), value("nvdimm.capacity"), value("nvdimm.profile"),
                            machine.pmem->modules.front().logic ? "IVE -- " : "", media_of(*machine.pmem));
    text += fmt::format("  host bus -+- {}CLINT, PLIC, UART, finisher, mailbox, vault, inventory, boot memory\n",
                        machine.host.ram ? fmt::format("RAM, {}\n            +- ", value("host.ram.size")) : "");
    if (!machine.parts.drive)
        return text;

    text += "            `- root complex\n";
    if (machine.parts.has("dshield"))
        text += fmt::format("               D-Shield's engine (hybrid: {}) -- fused blocks, {}; tree, {}; in RAM, {}\n",
                            value("dshield.hybrid"), value("dshield.cmac_cache.size"), value("dshield.tree_cache.size"),
                            value("dshield.fused_cache.size"));
    const ssd::Geometry& flash = machine.drives.front().geometry;
    return text + fmt::format(R"(                 |  PCIe gen {} x{}, to each of {} drive(s)
               NVMe front end
                 |
  SSD bus -------+- {} RV64 core(s), {}
                 +- DRAM, {}
                 +- DMA engine -- AES-XTS engine (encryption: {})
                 +- write buffer, {} ({})
                 `- flash controller -- {} channels x {} dies x {} planes x {} blocks x {} pages of {} ({})
                                        {} namespace(s) of {} blocks of {}
)",
                              value("pcie.link.generation"), value("pcie.link.lanes"), value("ssd.count"),
                              value("ssd.cores"), value("ssd.clock"),
                              kit::to_text(Bytes{machine.drives.front().dram.size()}), value("ssd.encryption"),
                              value("ssd.buffer.size"), value("ssd.buffer.kind"), *flash.channels,
                              *flash.dies_per_channel, *flash.planes_per_die, flash.blocks_per_plane(),
                              *flash.nand_pages_per_block, value("ssd.nand.page_size"), value("ssd.nand.cell"),
                              *flash.namespaces,
                              flash.sectors_per_namespace() * SSD_SECTOR_SIZE / machine.drives.front().lba_size->count,
                              value("ssd.lba_size"));
}

using MemoryMap = std::vector<kit::Bus::Window>;

MemoryMap memory_map(const kit::Bus& bus, const std::vector<memory::Caches::Region>& cached = {}) {
    MemoryMap windows = bus.windows();
    for (const memory::Caches::Region& region : cached)
        windows.push_back({region.name, region.base, region.size});
    std::ranges::sort(windows, {}, &kit::Bus::Window::base);
    return windows;
}

MemoryMap host_memory_map(const machines::Host& host) {
    return host.caches ? memory_map(*host.bus, host.caches->regions()) : memory_map(*host.bus);
}

std::string table_of(const MemoryMap& windows) {
    report::Rows rows;
    for (const kit::Bus::Window& window : windows)
        rows.push_back({fmt::format("{:#010x}", window.base), kit::to_text(Bytes{window.size}), window.name});
    return report::plain_table(rows, 3);
}

boost::json::array json_of(const MemoryMap& windows) {
    boost::json::array array;
    for (const kit::Bus::Window& window : windows)
        array.push_back(boost::json::object{{"name", window.name}, {"base", window.base}, {"size", window.size}});
    return array;
}

machines::Capabilities capabilities_as_built(const machines::Platform& platform, const kit::Registry& registry) {
    kit::Settings values;
    for (const kit::ParameterInfo& parameter : registry.parameters)
        values[parameter.name] = parameter.value;
    return machines::capabilities_of(platform, values);
}

boost::json::object json_of(const machines::Platform& platform, const machines::Machine& machine) {
    boost::json::object parameters, statistics, maps{{"host", json_of(host_memory_map(machine.host))}};
    for (const kit::ParameterInfo& parameter : machine.registry.parameters) {
        parameters[parameter.name] = {{"value", parameter.value},
                                      {"range", parameter.range},
                                      {"help", parameter.help},
                                      {"geometry", parameter.shapes == kit::Shapes::storage}};
    }
    for (const kit::StatisticInfo& statistic : machine.registry.statistics)
        statistics[statistic.name] = {{"unit", statistic.unit}, {"help", statistic.help}};
    if (machine.parts.drive)
        maps["ssd"] = json_of(memory_map(machine.drives.front().bus));
    boost::json::object fields =
        machines::description_json(platform, capabilities_as_built(platform, machine.registry));
    fields.insert({{"parameters", parameters}, {"statistics", statistics}, {"memory_maps", maps}});
    return fields;
}

void write_platforms(const boost::json::array& platforms, const std::filesystem::path& file) {
    const std::string text = report::write_json(
        boost::json::object{{"format", 1}, {"version", support::version()}, {"platforms", platforms}});
    if (file == "-")
        fmt::print("{}", text);
    else
        support::write_file(file, text);
}

/// What sets a platform in relation to others.
std::string standing_of(const machines::Platform& platform, const kit::Registry& registry) {
    return fmt::format("Baseline: {}\nCapabilities: {}\n", platform.family.empty() ? "none" : platform.family,
                       fmt::join(capabilities_as_built(platform, registry), ", "));
}

report::Rows sorted_under(std::vector<std::string> heading, report::Rows rows) {
    std::ranges::sort(rows);
    rows.insert(rows.begin(), std::move(heading));
    return rows;
}

report::Rows parameters_of(const kit::Registry& registry) {
    report::Rows rows;
    for (const kit::ParameterInfo& parameter : registry.parameters)
        rows.push_back({parameter.name, parameter.value, parameter.range,
                        parameter.help + (parameter.shapes == kit::Shapes::storage ? " (geometry)" : "")});
    return sorted_under({"Parameter", "Value", "Range", "Meaning"}, rows);
}

report::Rows statistics_of(const kit::Registry& registry) {
    report::Rows rows;
    for (const kit::StatisticInfo& statistic : registry.statistics)
        rows.push_back({statistic.name, statistic.unit, statistic.help});
    return sorted_under({"Statistic", "Unit", "Meaning"}, rows);
}

/// Each model that has any, and its own.
std::string tracks_of(kit::Context& context) {
    std::map<std::string, std::vector<std::string>> models;
    for (const std::string& track : instruments::trace::tracks_in(context))
        models[track.substr(0, track.rfind('.'))].push_back(track.substr(track.rfind('.') + 1));
    report::Rows rows;
    for (const auto& [model, tracks] : models)
        rows.push_back({model, fmt::format("{}", fmt::join(tracks, " "))});
    return report::plain_table(rows, 2);
}

std::string description_of(const bench::Setup& setup, const Options& options) {
    // SystemC cannot take a design apart, and this is a process of its own.
    bench::Bench& bench = *new bench::Bench(setup);
    if (options.registers)
        return register_tables(bench);
    machines::Machine& machine = bench.machine;
    const machines::Platform& platform = machines::catalog().find(setup.platform);
    if (!options.json.empty())
        return report::write_json(json_of(platform, machine));
    const report::Rows parameters = parameters_of(machine.registry), statistics = statistics_of(machine.registry);
    if (options.markdown)
        return report::markdown_table(parameters) + '\n' + report::markdown_table(statistics);
    return fmt::format(
        "{}: {}\n{}\n{}\nHost memory map\n{}\n{}Parameters\n{}\nStatistics\n{}\nTracks, for --trace-only and --log\n{}",
        setup.platform, platform.summary, standing_of(platform, machine.registry), diagram(machine),
        table_of(host_memory_map(machine.host)),
        machine.parts.drive ? fmt::format("SSD memory map\n{}\n", table_of(memory_map(machine.drives.front().bus)))
                            : "",
        report::plain_table(parameters, 4), report::plain_table(statistics, 3), tracks_of(machine.context));
}

/// The tables of several descriptions, with each row once, as the first to have it gives it.
std::string merged(const std::vector<std::string>& descriptions) {
    std::array<std::string, 2> headings;
    std::array<std::map<std::string, std::string>, 2> rows;
    for (const std::string& description : descriptions) {
        std::istringstream lines(description);
        std::size_t table = 0;
        for (std::string line; std::getline(lines, line);) {
            if (line.empty())
                ++table;
            else if (line.starts_with("| `"))
                rows.at(table).try_emplace(line.substr(3, line.find('`', 3) - 3), line + '\n');
            else if (&description == &descriptions.front())
                headings.at(table) += line + '\n';
        }
    }
    for (std::size_t table = 0; table < rows.size(); ++table)
        for (const auto& row : rows[table])
            headings[table] += row.second;
    return headings[0] + '\n' + headings[1];
}

} // namespace

int list(const Options& options) {
    const machines::Catalog& catalog = machines::catalog();
    boost::json::array platforms;
    for (const std::string& name : options.platforms.empty() ? catalog.names_with({}) : options.platforms) {
        const machines::Platform& platform = catalog.find(name);
        if (options.json.empty())
            fmt::print("{:<21} {}\n", name, platform.summary);
        else
            platforms.push_back(machines::description_json(platform, machines::capabilities_of(platform)));
    }
    if (!options.json.empty())
        write_platforms(platforms, options.json);
    return 0;
}

int describe(const Options& options) {
    if (options.registers && options.markdown)
        throw kit::InputError(
            "--registers and --markdown exclude each other; the registers' tables are Markdown already");
    if (!options.json.empty() && (options.registers || options.markdown))
        throw kit::InputError("--json and --{} exclude each other; ask for one form at a time",
                              options.markdown ? "markdown" : "registers");
    Selection selection(options);
    const std::vector<Selection::Chosen> chosen = selection.choose({});
    selection.finish();

    std::vector<std::string> descriptions;
    for (const Selection::Chosen& platform : chosen) {
        support::Fork fork;
        if (fork.is_child())
            fork.reply(description_of(platform.setup, options));
        descriptions.push_back(fork.collect().reply);
    }
    if (!options.json.empty()) {
        boost::json::array platforms;
        for (const std::string& description : descriptions)
            platforms.push_back(report::read_json(description));
        write_platforms(platforms, options.json);
    } else if (options.registers) {
        fmt::print("{}", merge_register_tables(descriptions));
    } else {
        fmt::print("{}", options.markdown ? merged(descriptions) : fmt::format("{}", fmt::join(descriptions, "\n")));
    }
    return 0;
}

} // namespace coffer::cli
