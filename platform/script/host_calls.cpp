#include "platform/bench/player.hpp"
#include "platform/script/io_fields.hpp"
#include "platform/script/script.hpp"
#include "platform/support/firmware.hpp"

namespace coffer::script {
namespace {

using workload::Operation;
using Fields = std::optional<Table>;

/// Returns what a read found.
Value perform(bench::Bench& bench, bench::Disk::Request request, const Fields& fields) {
    Options options(fields);
    request.nsid = options.get<std::uint32_t>("nsid", 1);
    request.key = options.get<std::uint32_t>("key", 0);
    request.fua = options.get("fua", false);
    request.hart = hart_from(options, bench);
    options.finish();
    if (request.blocks == 0 && request.operation != Operation::flush)
        throw kit::InputError("the number of blocks must be at least 1");
    if (request.operation != Operation::read) {
        bench.disk.perform(request);
        return {};
    }
    if (request.blocks > workload::max_transfer.count / NVME_BLOCK_SIZE)
        throw kit::InputError("{} blocks are more than {}; read less at a time", request.blocks,
                              kit::to_text(workload::max_transfer));
    request.destination = std::make_shared<std::vector<std::uint8_t>>(request.blocks * NVME_BLOCK_SIZE);
    bench.disk.perform(request);
    return ByteView(*request.destination);
}

Table play(Script& script, workload::Workload work, std::uint64_t warmup) {
    script.result().describe(work);
    return script.table_of(bench::play(script.bench(), work, {.warmup = warmup}));
}

workload::Options workload_options(bench::Bench& bench) {
    bench.supervisor.require_power();
    return {.drive_blocks = bench.agent.monitor.drive().blocks, .seed = bench.setup.seed};
}

void define_blocks(Script& script) {
    Interpreter& lua = script.lua;
    lua.define("host.write", [&](std::uint64_t lba, const std::string& data, const Fields& fields) {
        perform(script.bench(),
                {.operation = Operation::write, .lba = lba, .blocks = blocks_in(data.size()), .source = view_of(data)},
                fields);
    });
    lua.define("host.read", [&](std::uint64_t lba, std::uint64_t blocks, const Fields& fields) {
        return perform(script.bench(), {Operation::read, lba, blocks}, fields);
    });
    lua.define("host.trim", [&](std::uint64_t lba, std::uint64_t blocks, const Fields& fields) {
        perform(script.bench(), {Operation::trim, lba, blocks}, fields);
    });
    lua.define("host.flush", [&](const Fields& fields) { perform(script.bench(), {Operation::flush}, fields); });
    lua.define("host.blocks", [&] { return script.bench().agent.monitor.drive().blocks; });
    lua.define("host.reset", [&] { script.bench().agent.connect(); });
    lua.define("host.shut_down", [&] { script.bench().agent.shut_down(); });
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
        return play(script, workload::fio_job(job, workload_options(script.bench())), 0);
    });
    lua.define("host.replay", [&](const std::string& path, const Fields& fields) {
        Options options(fields);
        workload::Options reading = workload_options(script.bench());
        reading.format = options.get<std::string>("format", "");
        reading.unit = options.get<std::string>("unit", "");
        const auto warmup = options.get<std::uint64_t>("warmup", 0);
        options.finish();
        return play(script, workload::open(script.resolve(path), reading), warmup);
    });
    lua.define("host.exec", [&](const std::string& program, const Interpreter::Values& rest) {
        std::vector<std::string> arguments{program};
        for (const Value& argument : rest)
            arguments.push_back(setting_text(argument, "a program's argument"));
        return script.bench().agent.run_program(support::firmware_path(script.resolve(program)), arguments);
    });
}

} // namespace

void define_host(Script& script) {
    define_blocks(script);
    define_workloads(script);
}

} // namespace coffer::script
