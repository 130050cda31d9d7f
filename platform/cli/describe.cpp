#include "platform/bench/bench.hpp"
#include "platform/cli/commands.hpp"
#include "platform/cli/selection.hpp"
#include "platform/machines/catalog.hpp"
#include "platform/report/table.hpp"

namespace coffer::cli {
namespace {

std::string diagram(const machines::Machine& machine) {
    const ssd::Drive& drive = machine.drive;
    const ssd::Geometry& flash = drive.geometry;
    const auto value = [&](std::string_view name) {
        return std::ranges::find(machine.registry.parameters, name, &kit::ParameterInfo::name)->value;
    };
    return fmt::format(R"(  host bus -+- {} x RV64 hart, {}
            +- RAM, {}
            +- CLINT, PLIC, UART, finisher, mailbox, vault, boot memory
            `- root complex
                 |  PCIe gen {} x{}
               NVMe front end
                 |
  SSD bus -------+- RV64 core, {}
                 +- DRAM, {}
                 +- DMA engine -- AES-XTS engine (encryption: {})
                 +- write buffer, {} ({})
                 `- flash controller -- {} channels x {} dies x {} planes x {} blocks x {} pages of 4 KiB
                                        {} namespace(s) of {} blocks of 512 B
)",
                       value("host.harts"), value("host.clock"), value("host.ram.size"), value("pcie.link.generation"),
                       value("pcie.link.lanes"), value("ssd.clock"), kit::to_text(Bytes{drive.dram.size()}),
                       value("ssd.encryption"), value("ssd.buffer.size"), value("ssd.buffer.kind"), *flash.channels,
                       *flash.dies_per_channel, *flash.planes_per_die, flash.blocks_per_plane(), *flash.pages_per_block,
                       *flash.namespaces, flash.sectors_per_namespace());
}

std::string memory_map(const kit::Bus& bus) {
    std::vector<kit::Bus::Window> windows = bus.windows();
    std::ranges::sort(windows, {}, &kit::Bus::Window::base);
    report::Rows rows;
    for (const kit::Bus::Window& window : windows)
        rows.push_back({fmt::format("{:#010x}", window.base), kit::to_text(Bytes{window.size}), window.name});
    return report::plain_table(rows, 3);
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

} // namespace

int list(const Options&) {
    for (const machines::Platform& platform : machines::catalog().platforms())
        fmt::print("{:<15} {}\n", platform.name, platform.summary);
    return 0;
}

int describe(const Options& options) {
    const machines::Platform& platform = machines::catalog().find(options.inputs.front());
    Selection selection(options);
    const bench::Setup setup = selection.choose({platform.name}).front().setup;
    selection.finish();

    const bench::Bench bench(setup);
    const machines::Machine& machine = bench.machine;
    const report::Rows parameters = parameters_of(machine.registry), statistics = statistics_of(machine.registry);
    if (options.markdown)
        fmt::print("{}\n{}", report::markdown_table(parameters), report::markdown_table(statistics));
    else
        fmt::print("{}: {}\n\n{}\nHost memory map\n{}\nSSD memory map\n{}\nParameters\n{}\nStatistics\n{}",
                   platform.name, platform.summary, diagram(machine), memory_map(machine.host.bus),
                   memory_map(machine.drive.bus), report::plain_table(parameters, 4),
                   report::plain_table(statistics, 3));
    return 0;
}

} // namespace coffer::cli
