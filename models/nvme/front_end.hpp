#pragma once

#include "firmware/abi/nvme.h"
#include "firmware/abi/ssd.h"
#include "models/nvme/completion_fault.hpp"
#include "models/pcie/endpoint.hpp"

#include <array>

namespace coffer::nvme {

/// An NVMe controller as a host meets it: registers, doorbells and rings. It fetches commands into slots and posts
/// completions, and understands neither: even enabling the controller and creating its queues are for what is behind
/// it.
class FrontEnd : public kit::Device {
public:
    pcie::Endpoint endpoint;

    kit::Counter commands{*this, "commands", "count", "NVMe commands fetched from the host's submission queues"};

    /// Injected. A command meets the first that strikes it.
    std::vector<CompletionFault> faults;

    std::uint32_t configuration() const { return live_->configuration; }
    std::uint32_t status() const { return live_->status; }
    void set_status(std::uint32_t value);
    std::uint32_t admin_sizes() const { return live_->admin_sizes; }
    std::uint64_t admin_ring(bool completions) const {
        return completions ? live_->admin_completions : live_->admin_submissions;
    }

    void set_up_queue(std::uint64_t base, ssd_queue_setup setup);
    /// Frees the command's slot.
    void complete(ssd_completion completion, Time time);
    /// How many of a submission queue's commands are in slots or on their way back.
    std::uint32_t busy(unsigned queue) const { return live_->busy[queue]; }

protected:
    /// `behind` names the track that shows each command from its arrival there to its completion.
    FrontEnd(const sc_core::sc_module_name& name, kit::Context& context, const pcie::LinkStatus& link,
             std::string_view behind, unsigned slots = SSD_COMMAND_SLOTS);

    kit::Flow flow_in(unsigned slot) const { return live_->slots[slot].flow; }

    /// Puts a command in its slot. False if it cannot.
    virtual kit::TaskOf<bool> store(unsigned slot, const nvme_command& command, kit::Cursor& at) = 0;
    virtual void arrived(unsigned queue, unsigned slot) = 0;
    /// `notices` holds bits of `ssd_notice`.
    virtual void noticed(std::uint32_t notices) = 0;

private:
    struct Ring {
        std::uint64_t base = 0;
        std::uint32_t size = 0; ///< Zero if the queue does not exist
        std::uint32_t head = 0, tail = 0;
        std::uint64_t generation = 0; ///< Tells work begun for an earlier queue of this number

        std::uint32_t after(std::uint32_t index) const { return index + 1 == size ? 0 : index + 1; }
        std::uint32_t distance(std::uint32_t from, std::uint32_t to) const {
            return to >= from ? to - from : to + size - from;
        }
    };
    struct SubmissionQueue : Ring {
        std::uint32_t to_fetch = 0; ///< Ahead of the head by the fetches in flight
        std::uint16_t completion_queue = 0;
        bool halted = false;               ///< By an invalid doorbell value
        std::vector<kit::Flow> flows = {}; ///< Of its entries; empty while nobody traces
    };
    struct Completion {
        nvme_completion entry;
        kit::Flow flow;
    };
    struct CompletionQueue : Ring {
        std::uint16_t vector = 0;
        bool interrupts = false;
        bool phase = true;
        std::uint32_t in_flight = 0;
        std::vector<Completion> waiting; ///< For room in the ring. Nothing is fetched for it meanwhile.

        bool is_full() const { return after(tail) == head; }
    };
    struct Slot {
        enum class State { free, fetching, handed_on } state = State::free;
        std::uint16_t queue = 0;
        std::uint16_t command_id = 0;
        std::uint64_t generation = 0; ///< Of the completion queue
        CompletionFault::Effect fault = {};
        kit::Flow flow = 0;
        kit::Ticket ticket = 0;
    };
    struct Volatile {
        std::vector<Slot> slots;
        bool subsystem_was_reset = false;
        std::uint32_t configuration = 0, status = 0, admin_sizes = 0, interrupt_mask = 0;
        std::uint64_t admin_submissions = 0, admin_completions = 0;
        std::array<SubmissionQueue, SSD_QUEUE_PAIRS> submission{};
        std::array<CompletionQueue, SSD_QUEUE_PAIRS> completion{};
        std::array<std::uint32_t, SSD_QUEUE_PAIRS> busy{};
        std::uint64_t generations = 0;
        unsigned pairs = 1; ///< No queue of this number or a higher one has been created
        unsigned turn = 0;  ///< The queue that arbitration last served
    };

    void declare_host_registers();
    void configure(const kit::RegisterWrite& write);
    void reset_controller(Time time);
    void reset_function();
    void reset_subsystem(const kit::RegisterWrite& write);
    void ring_doorbell(const kit::RegisterWrite& write);
    void begin_flows(unsigned queue, std::uint32_t tail, const kit::RegisterWrite& doorbell);
    /// Calls `noticed` once the kernel has reached `time`.
    kit::Task notify(std::uint32_t notices, Time time);

    void arbitrate(Time time);
    kit::Task fetch(unsigned queue, unsigned slot, Time time);
    void show_arrival(Slot& slot, const nvme_command& command, Time time) const;
    CompletionFault::Effect fault_for(unsigned queue, const nvme_command& command);
    void deliver(Completion completion, std::uint64_t generation, Time time);
    kit::Task deliver_late(Completion completion, std::uint64_t generation, Time time);
    void post_waiting(unsigned queue, Time time);
    kit::Task post(unsigned queue, Completion completion, Time time);
    void release(unsigned slot, Time time);
    void update_interrupts();

    kit::Probe rings_{*this, "rings"}, behind_;
    kit::LineInput link_lost_;
    kit::Powered<Volatile> live_;
};

} // namespace coffer::nvme
