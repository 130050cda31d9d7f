#pragma once

#include "models/dshield/volume.hpp"
#include "models/nvme/front_end.hpp"

namespace coffer::dshield {

/// One drive as the host meets it. The engine answers for the function, its registers and the host's queues, and passes
/// each command on in a form of its own. So a completion, and its interrupt, reach the host only when the engine is
/// done, and the host can neither see nor name the engine's queues or the metadata's namespace.
class Channel : public nvme::FrontEnd {
public:
    Channel(const sc_core::sc_module_name& name, Chip& chip, pcie::Link& link, DriveQueues& queues, Volume& volume);

private:
    using Answer = DriveQueues::Answer;
    static constexpr unsigned transfer_shift = 10; ///< MDTS, in pages

    struct QueuePair {
        enum class State { absent, present, going } submission = State::absent;
        bool completion = false;
        std::uint16_t completes_in = 0;
    };
    struct Volatile {
        std::array<nvme_command, SSD_COMMAND_SLOTS> slots;
        std::array<QueuePair, SSD_QUEUE_PAIRS> pairs;
        std::uint32_t notices = 0;
        bool attending = false;
    };

    kit::Task store(unsigned slot, const nvme_command& command, bool& ok, kit::Cursor& at) override;
    void arrived(unsigned queue, unsigned slot) override { spawn(execute(queue, slot)); }
    void noticed(std::uint32_t notices) override;

    // channel.cpp
    kit::Task consult_drive(kit::Cursor& at);
    kit::Task attend();
    kit::Task enable(kit::Cursor& at);
    kit::Task reset(kit::Cursor& at);
    kit::Task shut_down(kit::Cursor& at);
    kit::Task await_idle(unsigned queue, kit::Cursor& at);
    kit::Task execute(unsigned queue, unsigned slot);
    kit::Task execute_io(const nvme_command& command, Status& status, kit::Cursor& at);
    kit::Task manage_dataset(const nvme_command& command, Status& status, kit::Cursor& at);
    Extent extent_of(std::uint32_t nsid, std::uint64_t lba, std::uint64_t blocks, Status& status) const;

    // channel_admin.cpp
    kit::Task execute_admin(const nvme_command& command, Answer& answer, kit::Cursor& at);
    void create_queue(const nvme_command& command, Status& status);
    kit::Task delete_queue(const nvme_command& command, Status& status, kit::Cursor& at);
    void count_queues(const nvme_command& command, Answer& answer) const;
    kit::Task pass_on(nvme_command command, std::uint64_t length, Answer& answer, kit::Cursor& at);
    /// Takes out of what the drive answered all that is not the host's, and overrules it where the engine knows better.
    void filter(const nvme_command& command, ByteSpan data, Answer& answer);
    void filter_identity(const nvme_command& command, ByteSpan page) const;

    Chip& chip_;
    DriveQueues& queues_;
    Volume& volume_;
    const HostBuffer::Memory memory_ = std::bind_front(&pcie::Endpoint::master, &endpoint);
    kit::Powered<Volatile> own_{power()};
};

} // namespace coffer::dshield
