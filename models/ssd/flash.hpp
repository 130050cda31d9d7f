#pragma once

#include "models/kit/countdown.hpp"
#include "models/kit/recycler.hpp"
#include "models/ssd/job_engine.hpp"
#include "models/ssd/nand_ageing.hpp"
#include "models/ssd/nand_array.hpp"
#include "models/ssd/nand_times.hpp"

#include <boost/container/static_vector.hpp>

namespace coffer::ssd {

/// The flash controller and the NAND behind it. A channel carries one page at a time. A die does one operation at a
/// time: it takes its oldest job, and with it each other plane's next job that the plane rule allows. Urgent reads go
/// first, and may suspend a program or an erase. With independent reads, each plane reads by itself.
class Flash : public JobEngine<ssd_flash_job> {
public:
    Flash(const sc_core::sc_module_name& name, kit::Context& context, SystemControl& system, const Geometry& geometry);

    NandTimes times;
    kit::Delay erase_time{*this, "erase_time", 1500us, {1ns, 100ms}, "Time to erase a flash block (tBERS)"};
    kit::Param<Hertz> rate{
        *this, "rate", 333_MHz, {1_MHz, 100'000_MHz}, "Transfers per second on each 8-bit flash channel"};
    kit::Flag multi_plane{*this, "multi_plane", true,
                          "Lets a die carry out one kind of operation on several of its planes at once"};
    kit::Flag independent_reads{*this, "independent_reads", false,
                                "Lets each plane of a die begin a read while the others are reading"};
    kit::Number suspensions{
        *this, "suspensions", 0, {0, 1000}, "Times that one program or erase may be suspended for urgent reads"};
    kit::Delay suspend_time{*this,
                            "suspend_time",
                            20us,
                            {1us, 1ms},
                            "Time that a die loses in suspending a program or an erase, before it can read"};
    kit::Param<double> failure_rate{*this, "failure_rate", 0, {0, 1}, "Chance that a flash program or erase fails"};
    kit::Number read_retries{*this, "read_retries", 3, {0, 64}, "Most times that a misread flash page is sensed again"};
    NandAgeing ageing;

    kit::Counter reads{*this, "reads", "pages", "Pages of 4 KiB read from flash, whole or only for their spare area"};
    kit::Counter sensings{*this, "sensings", "count", "NAND pages read from the cells into a page register"};
    kit::Counter programs{
        *this, "programs", "pages",
        "Pages of 4 KiB programmed: the host's data, garbage collection, the address map and padding"};
    kit::Counter cache_programs{*this, "slc_programs", "pages", "Pages of 4 KiB programmed in the SLC cache"};
    kit::Counter cache_erases{*this, "slc_erases", "blocks", "Blocks of the SLC cache that were erased"};
    kit::Counter erases{*this, "erases", "blocks", "Flash blocks erased"};
    kit::Counter suspended{*this, "suspended", "count", "Times that a flash program or erase gave way to reads"};
    kit::Counter failures{*this, "failures", "count", "Flash programs and erases that failed"};
    kit::Counter retries{*this, "retries", "pages", "Read retries: flash pages sensed again after a misread"};
    kit::Counter corrected_bits{*this, "corrected_bits", "count", "Raw bit errors of the flash that were corrected"};
    kit::Counter marked_bad{*this, "marked_bad", "blocks", "Flash blocks that the firmware marked bad"};
    kit::TimeCounter channels_busy{*this, "channels.busy_ns",
                                   "Time for which the flash channels carried pages, summed"};
    kit::TimeCounter dies_busy{*this, "dies.busy_ns",
                               "Time for which the flash dies were busy with operations, summed"};

    NandCells cells;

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
    /// The least and the most erases that a good block has had.
    std::pair<std::uint32_t, std::uint32_t> wear_extremes() const;

private:
    /// One descriptor of a job, and its page on the way to or from the cells.
    struct Part {
        explicit Part(const ssd_flash_job& given) : job(given) {}

        ssd_flash_job job;
        ssd_job_status status = SSD_JOB_OK;
        std::uint32_t errors = 0;
        NandPage page;
    };
    /// A job, while the dies have its operations.
    struct Request {
        Work& work;
        const ssd_flash_operation operation;
        std::size_t pending = 0;
        Time ended{};
        std::coroutine_handle<> waiter =
            {}; ///< None until it is ready for the die, and till then it holds up its plane
    };
    /// What a die does in one go for a job: reading a page, programming one in each plane of a block, and so on.
    struct Operation {
        Request& request;
        std::span<Part> parts;
        Geometry::Place place;
        std::uint8_t planes; ///< A bit for each of the die's that it needs
        bool is_in_register = false;

        bool is_read() const { return request.operation <= SSD_FLASH_READ_SPARE; }
        std::uint32_t page() const { return parts.front().job.page; }
        kit::Flow flow() const { return request.work.at.flow(); }
    };
    using Batch = boost::container::static_vector<Operation*, 8>;
    using Queue = std::vector<Operation*>; ///< Oldest first
    /// Each page of the NAND page that a plane last sensed can be fetched from there once.
    struct PageRegister {
        std::uint32_t nand_page = 0; ///< Counted through the whole flash
        std::uint8_t unread = 0;
    };
    /// The program or erase that a die is in, from when the cells begin to change.
    struct CellChange {
        Time ends;
        std::uint64_t suspensions_left;
        std::optional<Time> suspended_at = {};
    };
    struct Die {
        Queue in_order, urgent;
        std::array<PageRegister, 8> registers{};
        std::uint8_t reading = 0; ///< A bit for each plane
        bool is_taken = false;    ///< By anything but reads
        std::optional<CellChange> change;
        unsigned overtakings = 0; ///< By urgent reads, since a job in order last began
        Time busy_since{};
    };
    struct Volatile {
        std::vector<Die> dies;
        std::vector<kit::Resource> channels;
    };

    // Jobs, and what they do to the cells: flash.cpp
    kit::Task carry_out(Work& work) override;
    bool is_well_formed(ssd_flash_operation operation, std::span<const Part> parts) const;
    kit::RecycledVector<Operation> operations_of(Request& request, std::span<Part> parts) const;
    kit::Task return_reads(Work& work, std::span<Part> parts);
    /// False if the page was misread.
    bool sense(Operation& operation);
    bool fails(const Operation& operation);
    void end_change(const Batch& batch);
    void tear_change(const Batch& batch);
    /// Of one of the operation's planes.
    void end_program(Operation& operation, unsigned plane, bool whole);
    void end_erase(Operation& operation, bool whole);

    // What the dies do, and when: flash_dies.cpp
    void enqueue(Operation& operation, bool is_urgent);
    /// Starts whatever the die can start now.
    void dispatch(unsigned die);
    /// False if it can start nothing of that queue.
    bool start(unsigned die, Queue& queue);
    bool goes_with(const Operation& operation, const Operation& leader) const;
    void begin(unsigned die, Queue& queue, const Batch& batch);
    static bool fetch_from(PageRegister& held, std::uint32_t nand_page, std::uint8_t page);
    void finish(const Operation& operation, Time time);
    kit::Task read(unsigned die, Batch batch);
    kit::Task occupy(unsigned die, Batch batch);
    kit::Task program(unsigned die, const Batch& batch, kit::Cursor& at);
    kit::Task erase(unsigned die, const Batch& batch, kit::Cursor& at);
    kit::Task mark_bad(const Batch& batch, kit::Cursor& at);
    kit::Task seek(const Batch& batch, kit::Cursor& at);
    /// A non-volatile change to each member of a batch of programs or of erases.
    kit::Task change_cells(unsigned die, const Batch& batch, Time duration, kit::Cursor& at);
    kit::Task suspend(unsigned die);
    void go_on_suspended(unsigned die);

    /// Each shows a job's time on its die, or on that die's channel.
    void show_on_die(const Operation& operation, std::string_view what, Time begin, Time duration) const;
    void show_on_channel(const Operation& operation, std::string_view what, Time end, Time duration) const;

    static constexpr std::array<std::string_view, SSD_FLASH_SEEK + 1> operation_names{"read",  "read spare", "program",
                                                                                      "erase", "mark bad",   "seek"};

    const Geometry& geometry_;
    NandArray array_;
    kit::Gauge least_wear_{*this, "least_wear", "erases", "Lifetime erase count of the least worn good block",
                           [this] { return wear_extremes().first; }};
    kit::Gauge most_wear_{*this, "most_wear", "erases", "Lifetime erase count of the most worn good block",
                          [this] { return wear_extremes().second; }};
    std::deque<kit::Probe> die_probes_, channel_probes_;
    kit::Powered<Volatile> live_;
};

} // namespace coffer::ssd
