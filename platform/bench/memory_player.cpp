#include "platform/bench/memory_player.hpp"

namespace coffer::bench {
namespace {

using workload::Access;

/// Its tasks share it, since a Failure may end the wait for them early.
class MemoryPlayer : public std::enable_shared_from_this<MemoryPlayer> {
public:
    MemoryPlayer(Bench& bench, workload::MemoryWorkload& workload, const MemoryPlayOptions& options)
        : bench_(bench), host_(bench.machine.host),
          port_(workload.before_caches ? *host_.cached_traffic : *host_.uncached_traffic),
          stream_(std::move(workload.stream)), total_(workload.requests), options_(options), places_(options.depth) {}

    kit::Metrics play() {
        host_.spawn(issue_all(shared_from_this()));
        bench_.supervisor.await([this] { return finished_; });
        if (failure_)
            throw kit::Failure("{}", *failure_);
        kit::Registry own;
        const Time elapsed = kit::now() - measured_from_;
        tally_.declare({own, "mem"}, [elapsed] { return elapsed; });
        kit::Metrics metrics = own.metrics();
        metrics["time_ns"] = to_ns(elapsed);
        return metrics;
    }

private:
    /// Its pieces, of which there is one unless it crosses a page.
    struct Request {
        Access first;
        std::vector<Access> rest;
        std::uint64_t number;
        Time arrival;
    };

    std::optional<Access> next_access() {
        try {
            return failure_ ? std::nullopt : stream_->next();
        } catch (const kit::Error&) {
            bench_.supervisor.fault(std::current_exception());
            return std::nullopt;
        }
    }

    kit::Task issue_all(std::shared_ptr<MemoryPlayer> /*kept*/) {
        kit::Cursor at = host_.cursor();
        const Time start = at.now();
        std::optional<Access> next = next_access();
        for (std::uint64_t number = 0; next; ++number) {
            Request request{.first = std::move(*next), .number = number};
            while ((next = next_access()) && next->continues)
                request.rest.push_back(std::move(*next));
            if (next)
                warm(*next, kit::SparseStore::Warm::index);
            warm(request.first, kit::SparseStore::Warm::bytes);
            const Access& last = request.rest.empty() ? request.first : request.rest.back();
            const Time idle = last.idle;
            const std::optional<Time> due = request.first.due;

            at.advance_to(start + due.value_or(Time{}));
            if (at.now() - kit::now() > 1us) // A trace may be silent for as long as it likes.
                bench_.supervisor.pet(at.now());
            co_await places_.take(at);
            co_await at.sync();
            request.arrival = due ? start + *due : at.now();
            begin(number);
            if (last.blocking)
                co_await perform(request, at);
            else
                host_.spawn(perform_alone(std::move(request), at));
            at.advance_to(at.now() + idle);
        }
        for (std::uint64_t place = 0; place < options_.depth; ++place)
            co_await places_.take(at);
        co_await fence(at);
        co_await at.yield();
        finished_ = true;
        bench_.supervisor.progress();
    }

    /// A random access misses the host's own caches in every store that it reaches.
    void warm(const Access& access, kit::SparseStore::Warm what) const {
        bench_.machine.pmem->warm(access.offset, what);
        bench_.pmem->monitor.warm(access.offset, access.kind == Access::Kind::write, what);
    }

    void begin(std::uint64_t number) {
        bench_.supervisor.pet();
        if (number % 1024 == 0)
            bench_.setup.report(Progress::Stage::replaying, number, total_);
        if (number == options_.warmup && number > 0) {
            bench_.measurement.restart();
            measured_from_ = kit::now();
        }
    }

    kit::Task perform_alone(Request request, kit::Cursor at) { co_await perform(request, at); }

    kit::Task perform(Request& request, kit::Cursor& at) {
        const bool writes = request.first.kind == Access::Kind::write;
        std::uint64_t bytes = 0;
        memory::Block line;
        for (std::size_t index = 0; index <= request.rest.size(); ++index) {
            Access& piece = index == 0 ? request.first : request.rest[index - 1];
            const bool given = !piece.data.empty();
            if (piece.size > sizeof line)
                piece.data.resize(piece.size);
            const ByteSpan data = piece.data.empty() ? bytes_of(line).first(piece.size) : piece.data;
            if (writes && !given)
                host_.context().random.fill(data);
            const kit::Transaction transaction(writes ? tlm::TLM_WRITE_COMMAND : tlm::TLM_READ_COMMAND,
                                               BOARD_PMEM + piece.offset, data);
            co_await port_.transport(*transaction, at);
            if (!transaction.ok())
                fail(fmt::format("request {}", request.number + 1), piece.offset);
            bytes += piece.size;
        }
        places_.give(at.now());
        if (request.number < options_.warmup)
            co_return;
        const Time latency = at.now() - request.arrival;
        for (IoTally* tally : {&tally_, &bench_.measurement.memory})
            tally->record(writes ? workload::Operation::write : workload::Operation::read, bytes, 0, latency);
        if (options_.finished)
            options_.finished(request.number + 1, request.first, bytes, request.arrival, latency);
    }

    kit::Task fence(kit::Cursor& at) {
        const kit::Transaction transaction(tlm::TLM_IGNORE_COMMAND, BOARD_PMEM, {});
        cpu::CacheControl control(cpu::CacheControl::Operation::fence);
        const kit::Attachment attached(*transaction, control);
        co_await port_.transport(*transaction, at);
        if (control.lost)
            fail("a write-back", *control.lost - BOARD_PMEM);
    }

    void fail(const std::string& what, std::uint64_t offset) {
        if (!failure_)
            failure_ = fmt::format("{} failed: {}", what, bench_.pmem->monitor.describe_error(offset));
    }

    Bench& bench_;
    board::Host& host_;
    kit::InitiatorPort& port_;
    std::unique_ptr<workload::AccessStream> stream_;
    std::uint64_t total_;
    MemoryPlayOptions options_;
    kit::Places places_;
    IoTally tally_;
    Time measured_from_ = kit::now();
    std::optional<std::string> failure_;
    bool finished_ = false;
};

} // namespace

kit::Metrics play(Bench& bench, workload::MemoryWorkload& workload, const MemoryPlayOptions& options) {
    bench.supervisor.require_power();
    if (options.warmup > 0 && options.warmup >= workload.requests)
        throw kit::InputError("the warm-up takes all {} requests, so none is measured; shorten it", workload.requests);
    bench.pmem->monitor.stores.forget_all();
    kit::Metrics metrics = std::make_shared<MemoryPlayer>(bench, workload, options)->play();
    bench.setup.report(Progress::Stage::running);
    return metrics;
}

} // namespace coffer::bench
