#include "platform/bench/nvme_names.hpp"
#include "platform/bench/player.hpp"
#include "platform/script/script.hpp"
#include "platform/support/firmware.hpp"

namespace coffer::script {
namespace {

using workload::Operation;
using Fields = std::optional<Table>;

unsigned hart_from(Options& options, const bench::Bench& bench) {
    const auto hart = options.get<unsigned>("hart", 0);
    if (hart >= bench.machine.host.harts.size())
        throw kit::InputError("there is no hart {}; raise host.harts", hart);
    return hart;
}

std::uint64_t blocks_in(std::size_t bytes) {
    if (bytes == 0 || bytes % NVME_BLOCK_SIZE != 0)
        throw kit::InputError("the data is {} bytes long; make it a whole number of 512-byte blocks", bytes);
    return bytes / NVME_BLOCK_SIZE;
}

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

/// The commands that host.submit has started, until host.wait has taken their results.
class Submissions {
public:
    explicit Submissions(Script& script) : script_(script) {}

    std::uint64_t submit(const Table& fields) {
        bench::Bench& bench = script_.bench();
        Options options(fields);
        const auto data = options.get<std::string>("data", "");
        const bench::Command command = command_from(options, data);
        const auto pending = std::make_shared<Pending>(
            Pending{options.get("may_fail", false), bench.supervisor.cuts(), script_.lua.place()});
        options.finish();
        bench.agent.submit(command, [pending, &bench, kind = command.kind, entry = command.entry,
                                     began = kit::now()](const bench::Completion& completion) {
            pending->completion = completion;
            pending->data = text_of(completion.data);
            pending->latency = kit::now() - began;
            bench.disk.tally(kind, entry, completion, pending->latency);
        });
        pending_[++submitted_] = pending;
        return submitted_;
    }

    Table wait(std::uint64_t handle) {
        const auto entry = pending_.extract(handle);
        if (!entry)
            throw kit::InputError("{} is not a command in flight; pass what host.submit returned, once", handle);
        const Pending& pending = *entry.mapped();
        bench::Supervisor& supervisor = script_.bench().supervisor;
        if (!pending.completion && pending.cuts != supervisor.cuts())
            throw kit::Failure("the power was cut");
        supervisor.await([&] { return pending.completion.has_value(); });
        if (!pending.may_fail)
            pending.completion->require_success("the command");
        return script_.lua.new_table({{"status", pending.completion->status},
                                      {"result", pending.completion->result},
                                      {"data", pending.data},
                                      {"latency", to_ns(pending.latency)}});
    }

    /// Those that an earlier cut swallowed are forgotten.
    void wait_for_all() {
        bench::Bench& bench = script_.bench();
        bench.supervisor.require_power();
        std::erase_if(pending_, [&](const auto& entry) {
            return !entry.second->completion && entry.second->cuts != bench.supervisor.cuts();
        });
        while (!pending_.empty())
            wait(pending_.begin()->first);
    }

    /// A device error that nobody waited for is an uncaught one.
    void require_none_failed() const {
        for (const auto& [handle, pending] : pending_)
            if (pending->completion && !pending->may_fail && pending->completion->status != NVME_ABORTED_BY_HOST)
                pending->completion->require_success(
                    fmt::format("{}: a command that was never waited for", pending->place));
    }

private:
    struct Pending {
        bool may_fail;
        std::uint64_t cuts; ///< That came before it
        std::string place;
        std::optional<bench::Completion> completion = {};
        std::string data = {};
        Time latency{};
    };

    bench::Command command_from(Options& options, const std::string& data) const {
        const auto named = options.get<Value>("opcode");
        bench::Opcode opcode = named.is_string() ? bench::opcode_named(named.as<std::string>(""))
                                                 : bench::Opcode{named.as<std::uint8_t>("opcode"), false};
        opcode.admin = options.get("admin", opcode.admin);
        bench::Command command{.kind = opcode.admin ? REQUEST_ADMIN : REQUEST_IO, .data = view_of(data)};
        nvme_command& entry = command.entry;
        entry.opcode = opcode.value;
        entry.nsid = options.get<std::uint32_t>("nsid", opcode.admin ? 0 : 1);
        entry.flags = options.get<std::uint8_t>("flags", 0);
        entry.cdw2 = options.get<std::uint32_t>("key", 0);

        const auto lba = options.get<std::optional<std::uint64_t>>("lba");
        const auto blocks = options.get<std::optional<std::uint32_t>>("blocks");
        const bool fua = options.get("fua", false);
        if (lba) {
            const std::uint64_t count = blocks ? *blocks : blocks_in(data.size());
            if (count == 0 || count > 0x10000)
                throw kit::InputError("a command takes 1 to 65536 blocks, not {}", count);
            bench::address_blocks(entry, *lba, count, fua);
            command.length = opcode.value == NVME_READ || opcode.value == NVME_WRITE ? count * NVME_BLOCK_SIZE : 0;
            if (!data.empty() && data.size() != command.length)
                throw kit::InputError("the data is {} bytes long, and the command takes {}", data.size(),
                                      command.length);
        } else if (opcode.admin && opcode.value == NVME_IDENTIFY) {
            command.length = NVME_PAGE_SIZE;
        } else if (blocks || fua) {
            throw kit::InputError("blocks and fua need an lba");
        }
        int number = 10;
        for (std::uint32_t* word : {&entry.cdw10, &entry.cdw11, &entry.cdw12, &entry.cdw13, &entry.cdw14, &entry.cdw15})
            *word = options.get(fmt::format("cdw{}", number++), *word);
        entry.prp1 = options.get<std::uint64_t>("prp1", 0);
        entry.prp2 = options.get<std::uint64_t>("prp2", 0);

        command.length = options.get("length", entry.prp1 == 0 ? command.length : 0);
        command.data_offset = options.get("data_offset", command.data_offset);
        command.list_offset = options.get("list_offset", command.list_offset);
        command.hart = hart_from(options, script_.bench());
        if (opcode.admin)
            command.hart = 0;
        return command;
    }

    Script& script_;
    std::map<std::uint64_t, std::shared_ptr<Pending>> pending_;
    std::uint64_t submitted_ = 0;
};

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
    const auto submissions = std::make_shared<Submissions>(script);
    script.after_run = [submissions] { submissions->require_none_failed(); };
    script.lua.define("host.submit", [submissions](const Table& fields) { return submissions->submit(fields); });
    script.lua.define("host.wait", [submissions](std::optional<std::uint64_t> handle) -> Value {
        if (handle)
            return submissions->wait(*handle);
        submissions->wait_for_all();
        return {};
    });
}

} // namespace coffer::script
