#include "platform/bench/drivers/capacity_advice.hpp"
#include "platform/bench/drivers/disk_image.hpp"
#include "platform/bench/drivers/memory_player.hpp"
#include "platform/bench/drivers/player.hpp"
#include "platform/bench/drivers/precondition.hpp"
#include "platform/script/io_fields.hpp"
#include "platform/script/script.hpp"
#include "platform/support/firmware.hpp"

namespace coffer::script {
namespace {

using workload::Operation;
using Fields = std::optional<Table>;

bench::Bench& with_drive(Script& script) {
    return script.bench_with({.drive = true});
}

bench::Disk::Request with_options(const bench::Bench& bench, bench::Disk::Request request, const Fields& fields) {
    Options options(fields);
    request.nsid = options.get<std::uint32_t>("nsid", 1);
    request.key = options.get<std::uint32_t>("key", 0);
    request.fua = options.get("fua", false);
    request.hart = hart_from(options, bench);
    request.drive = drive_from(options, bench);
    options.finish();
    return request;
}

/// Returns what a read found.
Value perform(bench::Bench& bench, const bench::Disk::Request& bare, const Fields& fields) {
    bench::Disk::Request request = with_options(bench, bare, fields);
    const unsigned shift = bench.agent.monitor.shift_of(request.drive, request.nsid);
    if (request.operation == Operation::write)
        request.blocks = blocks_in(request.source.size(), shift);
    request.lba = std::min(request.lba, UINT64_MAX >> shift) << shift;
    request.blocks = std::min(request.blocks, UINT64_MAX >> shift) << shift;
    if (request.blocks == 0 && request.operation != Operation::flush)
        throw kit::InputError("the number of blocks must be at least 1");
    if (request.operation != Operation::read) {
        bench.disk.perform(request);
        return {};
    }
    if (request.blocks > workload::max_transfer.count / NVME_BLOCK_SIZE)
        throw kit::InputError("{} blocks are more than {}; read less at a time", bare.blocks,
                              kit::to_text(workload::max_transfer));
    request.destination = std::make_shared<std::vector<std::uint8_t>>(request.blocks * NVME_BLOCK_SIZE);
    bench.disk.perform(request);
    return ByteView(*request.destination);
}

Table play(Script& script, const workload::Workload& work) {
    script.result().describe(work);
    bench::Played played = bench::play(script.bench(), work);
    script.result().add_notes(played.notes);
    played.pooled.merge(played.jobs);
    return script.table_of(played.pooled);
}

workload::Options workload_options(bench::Bench& bench) {
    bench.supervisor.require_power();
    kit::Settings parameters;
    for (const kit::ParameterInfo& parameter : bench.machine.registry.parameters)
        parameters[parameter.name] = parameter.value;
    workload::Target target = workload::Target::of(parameters);
    if (bench.agent.monitor.has_deallocated()) // Such blocks are read without the flash.
        target.page_latency = target.page_interval = {};
    return {.drive_blocks = bench.agent.monitor.drive().sectors, .seed = bench.setup.seed, .target = target};
}

std::optional<Time> time_from(Options& options, const char* name) {
    const auto text = options.get<std::optional<std::string>>(name);
    return text ? std::optional(kit::parse<Time>(*text)) : std::nullopt;
}

/// If the workload is too large, the error gives the capacity that would hold it.
workload::Workload open_for_drive(bench::Bench& bench,
                                  const std::function<workload::Workload(const workload::Options&)>& open) {
    const workload::Options options = workload_options(bench);
    try {
        return open(options);
    } catch (const workload::TooLarge& error) {
        const bench::DriveSize drive{*bench.machine.drives.front().geometry.capacity,
                                     Bytes{options.drive_blocks * workload::block_bytes}};
        throw kit::InputError("{}; {}", error.problem(), bench::capacity_advice(error, {&drive, 1}));
    }
}

Table replay(Script& script, const std::filesystem::path& path, const Fields& fields) {
    Options options(fields);
    const auto format = options.get<std::string>("format", ""), unit = options.get<std::string>("unit", "");
    const auto columns = options.get<std::string>("columns", ""), placement = options.get<std::string>("placement", "");
    const auto clock = options.get<std::optional<std::string>>("clock");
    const workload::Window window{options.get<std::uint64_t>("warmup", 0), time_from(options, "runtime"),
                                  options.get<std::optional<std::uint64_t>>("requests")};
    workload::JobChoice jobs{.runtime = time_from(options, "job_runtime")};
    if (const auto section = options.get<std::optional<std::string>>("section"))
        jobs.sections = {*section};
    options.finish();
    if (!columns.empty() || !workload::is_memory_trace(path, format)) {
        if (clock)
            throw kit::InputError("{}: clock is for memory traces; leave it out", path.string());
        const auto open = [&](const workload::Options& drive) {
            return workload::open(
                path, {format, unit, drive.drive_blocks, drive.seed, columns, placement, window, drive.target, jobs});
        };
        return play(script, open_for_drive(with_drive(script), open));
    }
    jobs.require_none(path);
    bench::Bench& bench = script.bench_with({.persistent_memory = true});
    workload::MemoryWorkload work = workload::open_memory_trace(
        path, {format, unit, bench.pmem->size(), clock ? std::optional(kit::parse<Hertz>(*clock)) : std::nullopt,
               bench::container_on(bench.setup.platform), placement});
    script.result().add_notes(work.notes);
    return script.table_of(bench::play(bench, work, {.window = window}));
}

void define_blocks(Script& script) {
    Interpreter& lua = script.lua;
    lua.define("host.write", [&](std::uint64_t lba, const std::string& data, const Fields& fields) {
        perform(with_drive(script), {.operation = Operation::write, .lba = lba, .source = view_of(data)}, fields);
    });
    lua.define("host.read", [&](std::uint64_t lba, std::uint64_t blocks, const Fields& fields) {
        return perform(with_drive(script), {Operation::read, lba, blocks}, fields);
    });
    lua.define("host.trim", [&](std::uint64_t lba, std::uint64_t blocks, const Fields& fields) {
        perform(with_drive(script), {Operation::trim, lba, blocks}, fields);
    });
    lua.define("host.flush", [&](const Fields& fields) { perform(with_drive(script), {Operation::flush}, fields); });
    lua.define("host.blocks", [&] {
        const bench::IoMonitor& monitor = with_drive(script).agent.monitor;
        return monitor.drive().sectors >> monitor.shift_of(0, 1);
    });
    lua.define("host.block_size", [&](const Fields& fields) {
        const bench::Bench& bench = with_drive(script);
        const bench::Disk::Request where = with_options(bench, {}, fields);
        return NVME_BLOCK_SIZE << bench.agent.monitor.shift_of(where.drive, where.nsid);
    });
    lua.define("host.precondition", [&](const std::string& how) {
        bench::precondition(with_drive(script), bench::precondition_named(how));
        script.bench().power.on();
    });
    lua.define("host.import", [&](const std::string& path, const Fields& fields) {
        bench::Bench& bench = with_drive(script);
        return bench::import_image(bench, script.resolve(path), with_options(bench, {}, fields)).count;
    });
    lua.define("host.export", [&](const std::string& path, const Value& size, const Fields& fields) {
        bench::Bench& bench = with_drive(script);
        bench::export_image(bench, path, kit::parse<Bytes>(setting_text(size, "the size")),
                            with_options(bench, {}, fields));
    });
    lua.define("host.reset", [&] { with_drive(script).agent.connect(); });
    lua.define("host.shut_down", [&] { with_drive(script).agent.shut_down(); });
}

void define_workloads(Script& script) {
    Interpreter& lua = script.lua;
    lua.define("host.fio", [&](const Table& fields) {
        std::vector<std::pair<std::string, std::string>> job;
        for (const auto& [key, value] : fields.entries()) {
            const auto name = key.as<std::string>("an option's name");
            const auto* flag = std::get_if<bool>(&value.contents());
            job.emplace_back(name, flag ? std::to_string(*flag) : setting_text(value, name));
        }
        return play(script, open_for_drive(with_drive(script), std::bind_front(workload::fio_job, job)));
    });
    lua.define("host.replay", [&](const std::string& path, const Fields& fields) {
        return replay(script, script.resolve(path), fields);
    });
    lua.define("host.exec", [&](const std::string& program, const Interpreter::Values& rest) {
        std::vector<std::string> arguments{program};
        for (const Value& argument : rest)
            arguments.push_back(setting_text(argument, "a program's argument"));
        bench::Bench& bench = script.bench();
        cpu::ElfImage image(support::firmware_path(script.resolve(program)));
        if (bench::Kernel::is_for_user_space(image))
            return script.bench_with({.persistent_memory = true}).kernel->run(std::move(image), arguments);
        return bench.agent.run_program(std::move(image), arguments);
    });
}

} // namespace

void define_host(Script& script) {
    define_blocks(script);
    define_workloads(script);
}

} // namespace coffer::script
