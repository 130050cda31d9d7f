#pragma once

#include "platform/bench/measurement.hpp"
#include "platform/bench/scoreboards/io_monitor.hpp"

namespace coffer::bench {

/// A protocol analyser between the host and one NVMe function, on the host's side of any interposer. It follows the
/// registers, the doorbells and the DMA, and so shows the scoreboard and the `io` statistics the commands of any
/// driver. A command's latency runs from its doorbell to its entry in the completion queue.
///
/// What a drive owes a driver that breaks NVMe's rules is undefined, so from then on that one's reads are not judged.
class NvmeAnalyser {
public:
    NvmeAnalyser(machines::Machine& machine, unsigned drive, IoMonitor& monitor, Measurement& measurement);

    /// The controller must be disabled. False if the function's DMA cannot be seen, as that of a foreign interposer.
    bool attach();
    /// What was in flight is forgotten.
    void detach();

    /// How the driver first broke the rules since the analyser was attached, if it did.
    std::string_view broken_rule() const { return broken_rule_; }

private:
    struct Ring {
        std::uint64_t base = 0;
        std::uint32_t size = 0, tail = 0;
    };
    struct InFlight;
    /// A page, or a part of one, of a command's data.
    struct Piece {
        InFlight* command;
        std::size_t offset, length;
    };
    using Pieces = std::multimap<std::uint64_t, Piece>;
    struct InFlight {
        IoMonitor::Watch watch;
        bool is_admin = false;
        Time submitted{};
        std::uint64_t bytes = 0;             ///< That it covers on the drive
        std::vector<std::uint8_t> data = {}; ///< As far as they have crossed
        std::vector<std::uint8_t> seen = {}; ///< For each sector of a Write, which of its two ends
        std::vector<Pieces::iterator> pieces = {};
        bool is_unclear = false; ///< What it read could not be seen, or told from another command's
    };
    using Commands = std::multimap<std::pair<std::uint16_t, std::uint16_t>, InFlight>; ///< By queue and identifier

    struct Registers : kit::Monitor {
        explicit Registers(NvmeAnalyser& owner) : analyser(owner) {}
        void began(const kit::Payload& payload, Time time) override;
        void ended(const kit::Payload& payload, std::uint64_t address, Time time) override;
        NvmeAnalyser& analyser;
    };
    struct Dma : kit::Monitor {
        explicit Dma(NvmeAnalyser& owner) : analyser(owner) {}
        void began(const kit::Payload& payload, Time time) override;
        void ended(const kit::Payload& payload, std::uint64_t address, Time time) override;
        NvmeAnalyser& analyser;
    };

    void note_broken(std::string_view rule);
    void check_fetch(ByteView entries, std::uint64_t address);
    void register_written(std::uint64_t offset, std::uint32_t value, Time time);
    void configure(std::uint32_t value);
    void submitted(std::uint16_t queue, const nvme_command& command, Time time);
    void follow_data(InFlight& flight, std::size_t length);
    void data_crossed(const kit::Payload& payload, std::uint64_t address);
    void blocks_fetched(InFlight& flight, std::size_t first_byte, std::size_t end_byte);
    void completed(const nvme_completion& entry, Time time);
    void admin_succeeded(const InFlight& flight);
    /// Returns the bytes that the scoreboard verified.
    std::uint64_t end(InFlight& flight, bool succeeded, std::uint32_t result = 0);
    /// Of one submission queue, or of all.
    void abandon(std::optional<std::uint16_t> queue);
    /// The parts of the host's memory that hold so much of a command's data, each within a page. It is short if the
    /// list cannot be read.
    using Pages = std::vector<std::pair<std::uint64_t, std::size_t>>;
    Pages pages_of(const nvme_command& command, std::size_t length) const;
    Pages pages_in_sgl(const nvme_command& command, std::size_t length) const;
    /// What a command is about to send, as far as it can be found.
    std::vector<std::uint8_t> data_of(const nvme_command& command, std::size_t length) const;
    bool peek(std::uint64_t address, ByteSpan into) const;

    machines::Host& host_;
    pcie::RootComplex::Slot& slot_;
    kit::InitiatorPort* dma_port_;
    std::uint16_t drive_;
    IoMonitor& monitor_;
    Measurement& measurement_;
    Registers registers_{*this};
    Dma dma_{*this};

    std::array<std::uint32_t, (NVME_ACQ + 8) / 4> written_{}; ///< The controller's registers
    std::map<std::uint16_t, Ring> submission_, completion_;
    Commands in_flight_;
    Pieces pieces_;
    std::optional<IoMonitor::Watch> shutdown_;
    std::string_view broken_rule_;
};

} // namespace coffer::bench
