#pragma once

#include "models/kit/target_port.hpp"
#include "models/memory/foreign_sectors.hpp"
#include "models/memory/lost_lines.hpp"

namespace coffer::memory {

/// The memory controller: a read and a write pending queue in front of the link, and an encryption engine if the
/// memory is protected. A line that fails a check is a bus error.
///
/// It takes whole lines, one at a time or, for DRAM, as a burst within a page; and never a read and a write of one line
/// at once. Reads finish in any order. Writes take effect in the order of their arrival, and each is answered when it
/// is durable.
class Controller : public kit::Device {
public:
    struct Plan {
        Layout layout;
        WriteQueue::Domain domain;
        Time latency;
        Link::Usual link;
        Protection* protection = nullptr;
        EncryptionEngine::MakeFreshness make_freshness = {};
        std::optional<ForeignSectors::Plan> foreign = {}; ///< The memory then ends at its table
    };

    Controller(const sc_core::sc_module_name& name, kit::Context& context, const Plan& plan);

    kit::Param<Time> latency;
    kit::Number read_entries{*this, "rpq.entries", 12, {1, 256}, "Reads in the read pending queue"};
    kit::Counter reads{*this, "reads", "count", "Lines that the controller was asked for"};
    kit::Counter writes{*this, "writes", "count", "Lines that it was given"};

    Link link;
    WriteQueue queue;
    kit::TargetPort port{
        *this,
        "port",
        *read_entries + *queue.entries,
        {.serve = std::bind_front(&Controller::serve, this), .debug = std::bind_front(&Controller::debug, this)}};

    Observer* observer = &nobody_;

    std::uint64_t capacity() const { return capacity_; }
    /// Which another engine may share. None if the memory is not protected.
    CryptoUnits* crypto_units() { return engine_ ? &engine_->units : nullptr; }

    /// Until it has recovered from a cut, every access is an error.
    bool is_ready() const { return !engine_ || *recovered_; }
    /// How long the latest recovery took.
    Time recovery_time() const { return recovery_time_; }

private:
    struct Volatile {
        kit::Places reading;
        kit::Places turn; ///< To write
        std::uint64_t refusals = 0;
    };

    void power_on() override;
    kit::Task recover();
    bool accept(kit::Payload& payload) const;
    kit::Task serve(kit::Payload& payload, kit::Cursor& at);
    kit::Task read(Lines lines, Foreign* foreign, Alarm& alarm, kit::Cursor& at);
    kit::Task write(Lines lines, const Foreign* foreign, Alarm& alarm, kit::Cursor& at);
    void refuse(Lines lines, kit::Cursor& at);
    kit::Task regain(std::uint64_t page, LineSet lines, Time durable);
    bool debug(kit::Payload& payload);

    WriteQueue::Domain domain_;
    std::uint64_t capacity_;
    Observer nobody_;
    std::optional<EncryptionEngine> engine_;
    std::optional<LostLines> lost_; ///< With the engine
    std::optional<ForeignSectors> foreign_;
    kit::Powered<Volatile> live_{power(), {.reading = kit::Places(*read_entries)}};
    kit::HeldUp<bool> recovered_{power()};
    Time recovery_time_{};
};

} // namespace coffer::memory
