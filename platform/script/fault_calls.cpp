#include "platform/bench/drivers/nvme_names.hpp"
#include "platform/script/io_fields.hpp"
#include "platform/script/script.hpp"

namespace coffer::script {
namespace {

/// The options of a fault that is in a drive.
struct DriveOptions : Options {
    DriveOptions(Script& script, const std::optional<Table>& fields)
        : Options(fields), bench(script.bench_with({.drive = true})), drive(drive_from(*this, bench)) {}

    kit::Countdown countdown() {
        const kit::Countdown when{get<std::uint32_t>("skip", 0), get<std::uint32_t>("count", 1)};
        if (when.count == 0)
            throw kit::InputError("count = 0 is no fault; give 1 or more, or call fault.clear");
        return when;
    }

    bench::Bench& bench;
    const unsigned drive;
};

nvme::CompletionFault::Effect effect_from(Options& options) {
    const auto status = options.get<std::optional<std::uint16_t>>("status");
    const auto late = options.get<std::optional<Time>>("late");
    const bool lost = options.get("lost", false), carried_out = options.get("carried_out", true);
    if (lost == (status || late))
        throw kit::InputError("give status = number, late = time or both, or else lost = true");
    if (status && (*status == NVME_SUCCESS || *status > bench::last_drive_status))
        throw kit::InputError("{:#x} is not an error status of a drive's; give one from 0x001 to {:#x}", *status,
                              bench::last_drive_status);
    if (!carried_out && !status && !lost)
        throw kit::InputError("a command that is not carried out cannot succeed; give it a status");
    return {status.value_or(NVME_SUCCESS), late.value_or(Time{}), lost, carried_out};
}

void spoil_completions(DriveOptions options) {
    nvme::CompletionFault fault{.effect = effect_from(options), .when = options.countdown()};
    const auto named = options.get<Value>("opcode");
    if (named.is_string()) {
        const bench::Opcode opcode = bench::opcode_named(named.as<std::string>(""));
        fault.opcode = opcode.value;
        fault.admin = opcode.admin;
    } else {
        fault.opcode = named.as<std::optional<std::uint8_t>>("opcode");
    }
    fault.admin = options.get("admin", fault.admin);
    fault.nsid = options.get<std::optional<std::uint32_t>>("nsid");
    options.finish();
    options.bench.faults.spoil_completions(options.drive, fault);
}

double share_from(Options& options) {
    const auto share = options.get<double>("share");
    if (!(share >= 0 && share <= 1))
        throw kit::InputError("share is {}; give the part that is saved, from 0 to 1", share);
    return share;
}

void weaken_hold_up(Script& script, const std::string& part, const std::optional<Table>& fields) {
    if (part == "buffer") {
        DriveOptions options(script, fields);
        const bool tags = options.get("tags", true);
        const ssd::WriteBuffer::Shortfall shortfall{tags, tags ? share_from(options) : 0};
        options.finish();
        options.bench.faults.weaken_buffer(options.drive, shortfall);
    } else {
        Options options(fields);
        const double share = share_from(options);
        options.finish();
        script.bench().faults.weaken_reserve(part, share);
    }
}

} // namespace

void define_fault(Script& script) {
    Interpreter& lua = script.lua;
    lua.define("fault.nand", [&script](const std::string& operation, const std::optional<Table>& fields) {
        DriveOptions options(script, fields);
        const kit::Countdown when = options.countdown();
        const bool permanent = options.get("permanent", false);
        options.finish();
        options.bench.faults.fail_nand(options.drive, operation, when, permanent);
    });
    lua.define("fault.bake", [&script](double days, const std::optional<Table>& fields) {
        const DriveOptions options(script, fields);
        options.finish();
        options.bench.faults.bake(options.drive, days);
    });
    lua.define("fault.flip",
               [&script](const std::string& medium, std::uint64_t offset, const std::optional<Table>& fields) {
                   Options options(fields);
                   const auto bits = options.get<std::uint8_t>("bits", 1);
                   options.finish();
                   script.bench().faults.flip(medium, offset, bits);
               });
    lua.define("fault.link_down", [&script](const std::optional<Table>& fields) {
        DriveOptions options(script, fields);
        const Time after = options.get("after", Time{});
        const auto duration = options.get<std::optional<Time>>("duration");
        options.finish();
        options.bench.faults.take_link_down(options.drive, after, duration);
    });
    lua.define("fault.link_up", [&script](const std::optional<Table>& fields) {
        const DriveOptions options(script, fields);
        options.finish();
        options.bench.faults.bring_link_up(options.drive);
    });
    lua.define("fault.completion", [&script](const Table& fields) { spoil_completions({script, fields}); });
    lua.define("fault.fatal", [&script](const std::optional<Table>& fields) {
        const DriveOptions options(script, fields);
        options.finish();
        options.bench.faults.halt_controller(options.drive);
    });
    lua.define("fault.hold_up", [&script](const std::string& part, const std::optional<Table>& fields) {
        weaken_hold_up(script, part, fields);
    });
    lua.define("fault.pending", [&script] { return script.bench().faults.pending(); });
    lua.define("fault.clear", [&script] { script.bench().faults.clear(); });
}

} // namespace coffer::script
