#pragma once

#include "models/kit/countdown.hpp"
#include "models/kit/medium.hpp"
#include "models/kit/recycler.hpp"
#include "models/ssd/geometry.hpp"
#include "models/ssd/job_engine.hpp"
#include "models/ssd/nand_array.hpp"

namespace coffer::ssd {

/// The flash controller and the NAND behind it. A channel carries one page at a time. A die does one operation at a
/// time: it takes its oldest job, and with it each other plane's next job if that is of the same kind.
class Flash : public JobEngine<ssd_flash_job> {
public:
    Flash(const sc_core::sc_module_name& name, kit::Context& context, SystemControl& system, const Geometry& geometry,
          std::uint32_t endurance);

    kit::Delay read_time{
        *this, "read_time", 25us, {1ns, 10ms}, "Time to read a flash page from the cells into the page register (tR)"};
    kit::Delay program_time{*this,
                            "program_time",
                            200us,
                            {1ns, 100ms},
                            "Time to program a flash page from the page register into the cells (tPROG)"};
    kit::Delay erase_time{*this, "erase_time", 1500us, {1ns, 100ms}, "Time to erase a flash block (tBERS)"};
    kit::Param<Hertz> rate{
        *this, "rate", 333_MHz, {1_MHz, 100'000_MHz}, "Transfers per second on each 8-bit flash channel"};
    kit::Flag multi_plane{*this, "multi_plane", true,
                          "Lets a die carry out one kind of operation on several of its planes at once"};
    kit::Param<double> failure_rate{*this, "failure_rate", 0, {0, 1}, "Chance that a flash program or erase fails"};
    kit::Number read_retries{*this, "read_retries", 3, {0, 64}, "Most times that a misread flash page is sensed again"};

    kit::Counter reads{*this, "reads", "pages", "Flash pages read, whole or only for their spare area"};
    kit::Counter programs{*this, "programs", "pages",
                          "Flash pages programmed, for the host's data, garbage collection or the address map"};
    kit::Counter erases{*this, "erases", "blocks", "Flash blocks erased"};
    kit::Counter failures{*this, "failures", "count", "Flash programs and erases that failed"};
    kit::Counter retries{*this, "retries", "pages", "Read retries: flash pages sensed again after a misread"};
    kit::Counter marked_bad{*this, "marked_bad", "blocks", "Flash blocks that the firmware marked bad"};
    kit::TimeCounter channels_busy{*this, "channels.busy_ns",
                                   "Time for which the flash channels carried pages, summed"};
    kit::TimeCounter dies_busy{*this, "dies.busy_ns",
                               "Time for which the flash dies were busy with operations, summed"};

    kit::Medium cells;

    /// Injected faults. Those of reads count only the times that a sound page is sensed for its data.
    struct Faults {
        kit::Countdown programs, erases;
        kit::Countdown misreads; ///< Wrong bits in the page register
        kit::Countdown decays;   ///< Wrong bits in the cells
    } faults;

    /// If set, it is told of each page that has been programmed whole.
    std::function<void(std::uint32_t page, const NandPage& content)> programmed;

    /// How long the dies take to find that a new drive is blank.
    Time blank_check_time() const;

    const NandArray& array() const { return array_; }
    /// How often a block has been erased, and the least and the most of that among the good ones.
    std::uint32_t wear_of(std::uint32_t block) const;
    std::pair<std::uint32_t, std::uint32_t> wear_extremes() const;

private:
    struct Operation {
        Operation(Work& job, const Geometry& geometry);

        Work& work;
        const std::uint32_t block, die, plane; ///< The last is counted within the die
        std::uint64_t order = 0;
        NandPage page;
        std::coroutine_handle<> waiter; ///< None until it is ready for the die, and till then it holds up its plane
    };
    using Batch = kit::RecycledVector<Operation*>;
    using Queue = std::vector<Operation*>; ///< Oldest first, and seldom more than a few
    struct Die {
        std::vector<Queue> planes;
        bool busy = false;
    };
    struct Volatile {
        std::vector<Die> dies;
        std::vector<kit::Resource> channels;
        std::uint64_t jobs = 0;
    };

    kit::Task carry_out(Work& work) override;
    Queue& queue_of(const Operation& operation);
    void wake_die_of(const Operation& operation);
    kit::Task run_die(unsigned die);
    void take_batch(Die& die, Batch& batch) const;

    kit::Task read(const Batch& batch, kit::Resource& channel, kit::Cursor& at);
    /// False if the page was misread.
    bool sense(Operation& operation);
    kit::Task program(const Batch& batch, kit::Resource& channel, kit::Cursor& at);
    kit::Task erase(const Batch& batch, kit::Cursor& at);
    kit::Task mark_bad(const Batch& batch, kit::Cursor& at);
    kit::Task seek(const Batch& batch, kit::Cursor& at);
    /// A non-volatile change to each member of a batch of programs or of erases.
    kit::Task change_cells(const Batch& batch, std::string_view what, Time begin, Time duration);
    void end_change(Operation& operation, bool whole);
    void end_program(Operation& operation, bool whole);
    void end_erase(Operation& operation, bool whole);

    /// Each shows a job's time on its die, or on that die's channel.
    void show_on_die(const Operation& operation, std::string_view what, Time begin, Time duration) const;
    void show_on_channel(const Operation& operation, std::string_view what, Time end, Time duration) const;

    bool fails(const Operation& operation);

    const Geometry& geometry_;
    std::uint32_t endurance_;
    kit::Medium wear_; ///< Erases of each block: a property of the silicon, which the firmware cannot read
    NandArray array_;
    kit::Gauge least_wear_{*this, "least_wear", "erases", "Lifetime erase count of the least worn good block",
                           [this] { return wear_extremes().first; }};
    kit::Gauge most_wear_{*this, "most_wear", "erases", "Lifetime erase count of the most worn good block",
                          [this] { return wear_extremes().second; }};
    std::deque<kit::Probe> die_probes_, channel_probes_;
    kit::Powered<Volatile> live_;
};

} // namespace coffer::ssd
