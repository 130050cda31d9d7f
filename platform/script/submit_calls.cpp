#include "platform/bench/drivers/nvme_names.hpp"
#include "platform/script/io_fields.hpp"
#include "platform/script/script.hpp"

namespace coffer::script {
namespace {

/// The commands that host.submit has started, until host.wait has taken their results.
class Submissions {
public:
    explicit Submissions(Script& script) : script_(script) {}

    std::uint64_t submit(const Table& fields) {
        bench::Bench& bench = script_.bench_with({.drive = true});
        Options options(fields);
        const auto data = options.get<std::string>("data", "");
        const bench::Command command = command_from(options, data);
        const auto pending = std::make_shared<Pending>(
            Pending{options.get("may_fail", false), bench.supervisor.cuts(), script_.lua.place()});
        options.finish();
        bench.agent.submit(command, [pending, &bench, kind = command.kind, drive = command.drive, entry = command.entry,
                                     began = kit::now()](const bench::Completion& completion) {
            pending->completion = completion;
            pending->data = text_of(completion.data);
            pending->latency = kit::now() - began;
            bench.disk.tally(kind, drive, entry, completion, pending->latency);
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

        command.drive = drive_from(options, script_.bench());
        const unsigned shift = script_.bench().agent.monitor.shift_of(command.drive, entry.nsid);
        const auto lba = options.get<std::optional<std::uint64_t>>("lba");
        const auto blocks = options.get<std::optional<std::uint32_t>>("blocks");
        const bool fua = options.get("fua", false);
        if (lba && !opcode.admin && opcode.value == NVME_COPY) { // Its count is of ranges.
            bench::address_blocks(entry, *lba, std::max<std::size_t>(data.size() / sizeof(nvme_copy_range), 1), fua);
        } else if (lba) {
            const std::uint64_t count = blocks ? *blocks : blocks_in(data.size(), shift);
            if (count == 0 || count > 0x10000)
                throw kit::InputError("a command takes 1 to 65536 blocks, not {}", count);
            bench::address_blocks(entry, *lba, count, fua);
            const bool has_data =
                opcode.value == NVME_READ || opcode.value == NVME_WRITE || opcode.value == NVME_COMPARE;
            command.length = has_data ? count * NVME_BLOCK_SIZE << shift : 0;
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

} // namespace

void define_submit(Script& script) {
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
