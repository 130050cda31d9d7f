#pragma once

#include "models/kit/initiator_port.hpp"
#include "models/ssd/system_control.hpp"

namespace coffer::ssd {

/// An engine that the firmware starts with the address of a job in memory, and that answers with an event.
template <typename Job>
class JobEngine : public kit::Device {
public:
    kit::RegisterBank registers{*this, "registers"};
    kit::InitiatorPort bus{*this, "bus"};

protected:
    struct Work {
        std::uint64_t address;
        kit::Cursor at;
        Job job{};
        ssd_job_status status = SSD_JOB_OK;

        bool ok() const { return status == SSD_JOB_OK; }
    };

    JobEngine(const sc_core::sc_module_name& name, kit::Context& context, SystemControl& system)
        : Device(name, context), system_(system) {
        registers.declare({{.name = "submit",
                            .offset = SSD_ENGINE_SUBMIT,
                            .width = 8,
                            .write = kit::method<&JobEngine::submit>(this),
                            .help = "Starts a job. Write all of it at once.",
                            .fields = {{"job", SSD_EVENT_VALUE_MASK, "The address of the job's descriptor"},
                                       {"owner", owner_field,
                                        "For traces only: the slot of the command that the job is for, plus one; or 0"},
                                       {"core", ~0ULL << SSD_CORE_SHIFT,
                                        "The core that gets the job's event, if there is such a core"}}}});
    }

    kit::Probe jobs{*this, "jobs"};

    virtual kit::Task carry_out(Work& work) = 0;

    /// A step of a job, which starts at once and is to be awaited. It fails the job if the bus refuses it.
    class [[nodiscard]] Move {
    public:
        Move(kit::InitiatorPort& port, tlm::tlm_command command, std::uint64_t address, ByteSpan data, Work& work)
            : work_(work), transaction_(command, address, data), transport_(port.transport(*transaction_, work.at)) {}

        bool await_ready() const { return transport_.await_ready(); }
        auto await_suspend(std::coroutine_handle<> waiter) const { return transport_.await_suspend(waiter); }
        void await_resume() const {
            if (!transaction_.ok())
                work_.status = SSD_JOB_BUS_ERROR;
        }

    private:
        Work& work_;
        kit::Transaction transaction_;
        kit::Task transport_;
    };

private:
    static constexpr std::uint64_t owner_field = kit::bits(SSD_CORE_SHIFT - 1, SSD_SUBMIT_OWNER_SHIFT);

    void submit(const kit::RegisterWrite& write) {
        const kit::Flow flow = system_.flow_for((write.value & owner_field) >> SSD_SUBMIT_OWNER_SHIFT);
        if (system_.reserve_place())
            spawn(run({write.value & SSD_EVENT_VALUE_MASK, cursor(write.time, flow)}, write.value >> SSD_CORE_SHIFT));
    }

    kit::Task run(Work work, unsigned core) {
        co_await Move(bus, tlm::TLM_READ_COMMAND, work.address, bytes_of(work.job), work);
        if (work.ok())
            co_await carry_out(work);
        co_await work.at.sync();
        system_.post(SSD_EVENT_JOB, work.status, work.address, work.at.flow(), core);
    }

    SystemControl& system_;
};

} // namespace coffer::ssd
