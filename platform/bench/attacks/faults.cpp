#include "platform/bench/attacks/faults.hpp"

namespace coffer::bench {

void Faults::fail_nand(unsigned drive, std::string_view operation, kit::Countdown when, bool permanent) {
    ssd::Flash::Faults& faults = machine_.drives[drive].flash.faults;
    if (operation == "read")
        (permanent ? faults.decays : faults.misreads) = when;
    else if (operation != "program" && operation != "erase")
        throw kit::InputError("there is no NAND operation '{}'; use 'program', 'erase' or 'read'", operation);
    else if (permanent)
        throw kit::InputError("permanent is for reads; a block that fails to {} is always retired", operation);
    else
        (operation == "program" ? faults.programs : faults.erases) = when;
}

void Faults::bake(unsigned drive, double days) {
    constexpr double most_days = 1e6;
    ssd::NandAgeing& ageing = machine_.drives[drive].flash.ageing;
    if (*ageing.ecc_bits == 0)
        throw kit::InputError("this drive's cells make no bit errors; set ssd.nand.ecc_bits");
    if (!(days > 0 && days <= most_days))
        throw kit::InputError("{} days cannot pass; give more than 0, and at most {}", days, most_days);
    ageing.bake(days);
}

void Faults::flip(std::string_view medium, std::uint64_t offset, std::uint8_t bits) {
    using BitErrors = kit::NamedMedium::BitErrors;
    const kit::NamedMedium found = attacker_.medium_named(medium);
    if (found.bit_errors == BitErrors::not_modelled)
        throw kit::InputError("bit errors are not modelled in '{}'; use 'flash', 'nvdimm', 'ram' or 'nvram'", medium);
    if (bits == 0)
        throw kit::InputError("bits = 0 flips nothing; give a mask from 1 to 255");
    const bool had_tampered = attacker_.has_tampered;
    attacker_.flip(medium, offset, bits, false);
    attacker_.has_tampered = had_tampered;
    if (found.bit_errors == BitErrors::raise_alarms)
        findings_.excuse_alarms(found.name);
}

void Faults::take_link_down(unsigned drive, Time after, std::optional<Time> duration) {
    supervisor_.require_power();
    const Time begin = Supervisor::instant_after(after);
    const auto end = duration ? std::optional(Supervisor::instant_after(*duration) + after) : std::nullopt;
    expect_silence(fmt::format("the link of drive {} was taken down", drive));
    machine_.context.scheduler.spawn(outage(drive, begin, end));
}

kit::Task Faults::outage(unsigned drive, Time begin, std::optional<Time> end) {
    const std::uint64_t plan = ++link_plans_.at(drive);
    pcie::Link& link = machine_.pcie->slots[drive].link;
    kit::Cursor at(machine_.context.scheduler, kit::Timing::approximate, begin);
    co_await at.sync();
    if (link_plans_.at(drive) == plan)
        link.set_connected(false);
    if (!end)
        co_return;
    co_await at.until(*end);
    if (link_plans_.at(drive) == plan)
        link.set_connected(true);
}

void Faults::bring_link_up(unsigned drive) {
    supervisor_.require_power();
    ++link_plans_.at(drive);
    machine_.pcie->slots[drive].link.set_connected(true);
}

void Faults::spoil_completions(unsigned drive, const nvme::CompletionFault& fault) {
    if (fault.effect.lost || fault.effect.delay > Time{}) {
        Supervisor::instant_after(fault.effect.delay);
        expect_silence(fmt::format("drive {} was made to withhold a completion", drive));
    }
    machine_.drives[drive].front_end.faults.push_back(fault);
}

void Faults::halt_controller(unsigned drive) {
    supervisor_.require_power();
    expect_silence(fmt::format("drive {} was given a fatal status", drive));
    nvme::FrontEnd& controller = machine_.drives[drive].front_end;
    controller.set_status(controller.status() | NVME_CSTS_FATAL);
}

void Faults::expect_silence(std::string cause) {
    supervisor_.on_silence = [this, cause = std::move(cause)](std::string& report) {
        report += "; earlier, " + cause;
        return agent_.time_out();
    };
}

void Faults::weaken_buffer(unsigned drive, ssd::WriteBuffer::Shortfall shortfall) {
    if (*machine_.drives[drive].buffer_kind != SSD_BUFFER_CAPACITOR)
        throw kit::InputError("the drive's buffer does not depend on hold-up energy; set ssd.buffer.kind=capacitor");
    machine_.drives[drive].buffer->shortfall = shortfall;
}

void Faults::weaken_reserve(std::string_view name, double share) {
    const std::vector<kit::EnergyReserve*>& reserves = machine_.context.exposed.reserves;
    const auto found = std::ranges::find(reserves, name, &kit::EnergyReserve::name);
    if (found == reserves.end() && name == "dshield")
        supervisor_.skip("the platform has no D-Shield");
    if (found == reserves.end())
        throw kit::InputError("the hold-up energy of '{}' cannot run out; use 'buffer' or 'dshield'", name);
    (*found)->shortfall = share;
    findings_.excuse_alarms((*found)->medium);
}

std::uint64_t Faults::pending() const {
    std::uint64_t count = 0;
    for (const kit::EnergyReserve* reserve : machine_.context.exposed.reserves)
        count += reserve->shortfall ? 1 : 0;
    for (const ssd::Drive& drive : machine_.drives) {
        const ssd::Flash::Faults& nand = drive.flash.faults;
        for (const kit::Countdown& each : {nand.programs, nand.erases, nand.misreads, nand.decays})
            count += each.count;
        for (const nvme::CompletionFault& fault : drive.front_end.faults)
            count += fault.when.count;
        count += drive.buffer->shortfall ? 1 : 0;
    }
    return count;
}

void Faults::clear() {
    for (kit::EnergyReserve* reserve : machine_.context.exposed.reserves)
        reserve->shortfall.reset();
    for (ssd::Drive& drive : machine_.drives) {
        drive.flash.faults = {};
        drive.front_end.faults.clear();
        drive.buffer->shortfall.reset();
    }
}

} // namespace coffer::bench
