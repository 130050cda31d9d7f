#pragma once

#include "platform/bench/bench.hpp"

#include <set>

namespace coffer::bench {

/// Writes generated data to the drives, so many requests at a time. Its calls throw Failure if one has failed.
class WriteStream {
public:
    WriteStream(Bench& bench, unsigned depth) : bench_(bench), depth_(depth) {}

    void write(unsigned drive, std::uint32_t nsid, std::uint64_t sector, std::uint64_t sectors) {
        await_fewer_than(depth_);
        written_.emplace(drive, nsid);
        ++flight_->requests;
        bench_.disk.start(
            {.operation = workload::Operation::write, .lba = sector, .blocks = sectors, .nsid = nsid, .drive = drive},
            [flight = flight_](const Disk::Request& request, const Disk::Outcome& outcome) {
                --flight->requests;
                if (outcome.status != NVME_SUCCESS && !flight->failure)
                    flight->failure = {request, outcome};
            });
    }

    /// Returns when all are durable.
    void finish() {
        await_fewer_than(1);
        for (const auto& [drive, nsid] : written_)
            bench_.disk.perform({.operation = workload::Operation::flush, .nsid = nsid, .drive = drive});
    }

private:
    /// It is shared with the requests, since a Failure may end the wait for them early.
    struct Flight {
        unsigned requests = 0;
        std::optional<std::pair<Disk::Request, Disk::Outcome>> failure;
    };

    void await_fewer_than(unsigned requests) {
        bench_.supervisor.await([&] { return flight_->requests < requests; });
        if (flight_->failure)
            flight_->failure->second.require_success(flight_->failure->first);
    }

    Bench& bench_;
    unsigned depth_;
    std::shared_ptr<Flight> flight_ = std::make_shared<Flight>();
    std::set<std::pair<unsigned, std::uint32_t>> written_; ///< Drives and namespaces
};

} // namespace coffer::bench
