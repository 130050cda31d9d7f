#pragma once

#include "platform/bench/drivers/agent.hpp"
#include "platform/bench/measurement.hpp"

namespace coffer::bench {

/// The drive as a block layer shows it: requests of any length, which are cut into commands and tallied whole. Their
/// blocks are sectors of 512 bytes, whatever the format of the namespace.
class Disk {
public:
    struct Request {
        workload::Operation operation;
        std::uint64_t lba = 0, blocks = 0;
        std::uint32_t nsid = 1, key = 0;
        bool fua = false;
        unsigned hart = 0, drive = 0;
        ByteView source;                                        ///< What to write; if empty, fresh random bytes
        std::shared_ptr<std::vector<std::uint8_t>> destination; ///< Where to put what is read, if anywhere
        Time arrival = kit::now();
        bool is_tallied = true; ///< Otherwise that is left to the caller
    };
    struct Outcome {
        std::uint16_t status = NVME_SUCCESS;
        std::uint64_t verified_bytes = 0;
        Time latency{};
        std::string alarm; ///< The last check that failed meanwhile, if the request did

        /// Throws Failure, naming the request, unless it succeeded.
        void require_success(const Request& request) const;
    };
    using Done = kit::Callback<const Request&, const Outcome&>;

    Disk(Agent& agent, Supervisor& supervisor, Measurement& measurement, const Findings& findings, kit::Random& random);

    /// Whether `start` would not block. For a request of over 32 MiB, whether it would get that far.
    bool has_room_for(const Request& request) const;
    /// Blocks until all of the request's commands are submitted. Throws InputError if it splits a logical block.
    void start(const Request& request, Done done);
    /// Blocks until it has finished, and throws Failure if it failed.
    void perform(const Request& request);

    /// Tallies a command that did not come through here, if it is a read, a write or a flush.
    void tally(request_kind kind, unsigned drive, const nvme_command& command, const Completion& completion,
               Time latency);

private:
    Command command_for(const Request& request, std::uint64_t done, std::uint64_t blocks);

    Agent& agent_;
    Supervisor& supervisor_;
    Measurement& measurement_;
    const Findings& findings_;
    kit::Random& random_;
    std::vector<std::uint8_t> scratch_;
};

/// Sets the fields that Read, Write and Write Zeroes share.
void address_blocks(nvme_command& command, std::uint64_t lba, std::uint32_t blocks, bool fua);

} // namespace coffer::bench
