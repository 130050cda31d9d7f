#include "platform/bench/bench.hpp"

#include "models/schemes/dshield/engine.hpp"
#include "platform/bench/drivers/precondition.hpp"
#include "platform/bench/state/state_folder.hpp"
#include "platform/support/firmware.hpp"

namespace coffer::bench {
namespace {

/// What the bench itself keeps from one run to the next.
struct SavedBenchState {
    security_secrets secrets;
    std::uint64_t random_position;
    std::uint32_t stolen, tampered;
};

MachineState state_of(Bench& bench, kit::SparseStore& bench_state) {
    MachineState state{.platform = bench.setup.platform};
    for (const kit::ParameterInfo& parameter : bench.machine.registry.parameters)
        if (parameter.shapes == kit::Shapes::storage)
            state.geometry[parameter.name] = parameter.value;
    std::map<kit::Trust, Stores> media;
    for (const kit::RegisteredStore& registered : bench.machine.context.exposed.stores)
        media[registered.trust][registered.name] = registered.store;
    for (const auto& [trust, file] : {std::pair{kit::Trust::drive, "flash.img"},
                                      {kit::Trust::board, "nvram.img"},
                                      {kit::Trust::module, "nvdimm.img"}})
        if (media.contains(trust))
            state.images.push_back({file, true, media[trust]});

    Stores own{{"owner", &bench_state}};
    if (bench.machine.parts.drive)
        own["scoreboard"] = &bench.agent.monitor.scoreboard.saved_form();
    if (bench.machine.find<dshield::Engine>() != nullptr)
        own["drive pads"] = &bench.chip.saved_pads();
    if (bench.pmem)
        own.insert({{"lines", &bench.pmem->monitor.saved_lines()}, {"pads", &bench.pmem->monitor.saved_pads()}});
    state.images.push_back({"chip.img", false, media[kit::Trust::on_chip]});
    state.images.push_back({"bench.img", false, own});
    state.excuses = bench.findings.lasting_excuses();
    return state;
}

/// What a saved state may have, if it does not say.
std::set<std::string> any_lasting_damage() {
    return {"nvram", "nvdimm"};
}

void save_in(const StateFolder& folder, Bench& bench) {
    const SavedBenchState kept{bench.owner.secrets(), bench.machine.context.random.position(),
                               !bench.machine.host.vault.secrets, bench.attacker.has_tampered};
    kit::SparseStore bench_state({1, sizeof kept});
    bench_state.write(0, bytes_of(kept));
    folder.save(state_of(bench, bench_state));
}

/// Its namespaces are padded to whole fused blocks.
std::uint64_t sectors_in_volume(const machines::Machine& machine) {
    return machine.find<dshield::Engine>()
               ? std::uint64_t{machine.drives.front().geometry.pages()} * SSD_SECTORS_PER_PAGE +
                     SSD_MAX_NAMESPACES * dshield::FusedBlock::sectors
               : 0;
}

/// The end of the log of each drive whose core a report names, as that of a trap or of the watchdog does.
std::string last_words(const machines::Machine& machine, std::string_view report) {
    std::string words;
    for (const ssd::Drive& drive : machine.drives)
        if (report.find(drive.cores.front().name()) != std::string_view::npos)
            for (const std::string& line : drive.system.last_logged())
                words += fmt::format("\n  {} logged: {}", drive.name(), line);
    return words;
}

} // namespace

Bench::Bench(const Setup& given)
    : setup(given),
      machine(given.parts, given.settings, given.approximately_timed ? kit::Timing::approximate : kit::Timing::loose,
              given.seed, machines::catalog().find(given.platform).refit, machines::catalog().components),
      chip(machine.drives.size(), sectors_in_volume(machine), findings), boot_rom_(support::firmware_path("boot-rom")),
      ssd_firmware_(support::firmware_path(given.ssd_firmware)) {
    machine.host.boot_rom = &boot_rom_;
    for (ssd::Drive& drive : machine.drives)
        drive.firmware = &ssd_firmware_;
    if (machine.pmem) {
        pmem.emplace(machine, agent, measurement, findings);
        kernel.emplace(machine, supervisor, agent, measurement, marks);
    }
    if (machine.host.dram_controller)
        machine.host.dram_controller->observer = &chip;
    if (auto* engine = machine.find<dshield::Engine>())
        engine->observer = &chip;
    machine.context.alarm = std::bind_front(&Findings::add_alarm, &findings);
    agent.describe_bus_error = [this](std::uint64_t address) {
        return pmem && address >= BOARD_PMEM
                   ? pmem->monitor.describe_error((address & ~machine.pmem->controller.domain_bit()) - BOARD_PMEM)
                   : chip.describe_error(address - BOARD_RAM);
    };
    // To a hart, a failed check is an access fault like any other.
    machine.context.fault = [this](const std::string& message) {
        const std::string& alarm = findings.latest_alarm();
        supervisor.fault(alarm.empty() ? message : fmt::format("{} (after a {})", message, alarm));
    };
    if (setup.progress != nullptr)
        agent.finished_count = &setup.progress->commands;
    findings.declare({machine.registry, "scoreboard"});
}

void Bench::transplant() {
    power.cut();
    owner.replace();
    for (const kit::RegisteredStore& registered : machine.context.exposed.stores)
        if (registered.trust != kit::Trust::drive && registered.trust != kit::Trust::module &&
            !machine.is_in_drive_or_module(registered))
            registered.store->clear();
    chip.saved_pads().clear();
    attacker.has_tampered = true;
}

void Bench::run(const std::function<void()>& body) {
    std::optional<StateFolder> folder;
    if (!setup.state.empty() && folder.emplace(setup.state, setup.saves_state).holds_state()) {
        if (setup.precondition != Precondition::none)
            throw kit::InputError("{}: --precondition would replace what its drives hold; leave out one of the two",
                                  setup.state.string());
        SavedBenchState kept{};
        kit::SparseStore bench_state({1, sizeof kept});
        const auto [edited, excuses] = folder->load(state_of(*this, bench_state));
        for (const std::string& text : excuses.value_or(any_lasting_damage()))
            findings.excuse_alarms(text);
        bench_state.read(0, bytes_of(kept));
        owner.remember(kept.secrets);
        if (kept.stolen)
            owner.withhold();
        attacker.has_tampered = opened_tampered = edited || kept.tampered;
        machine.context.random = kit::Random(kept.random_position);
    }

    try {
        supervisor.run([&] {
            precondition(*this, setup.precondition);
            body();
            require_clean();
            const Measurement::Interlude ending(measurement);
            power.cut();
        });
    } catch (const kit::Failure& failure) {
        if (const std::string words = last_words(machine, failure.what()); !words.empty())
            throw kit::Failure("{}{}", failure.what(), words);
        throw;
    }

    if (setup.saves_state)
        save_in(*folder, *this);
}

void Bench::save(const std::filesystem::path& folder) {
    save_in(StateFolder(folder, true), *this);
}

void Bench::require_clean() const {
    supervisor.throw_if_faulted();
    if (!attacker.has_tampered)
        findings.require_none();
}

} // namespace coffer::bench
