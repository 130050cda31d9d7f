#pragma once

#include "models/memory/freshness.hpp"
#include "models/nvdimm/protocol.hpp"

namespace coffer::nvdimm {

/// iMIV, at the controller's end: it leaves the tree to each module's engine, and trusts only what that has signed.
///
/// A write stays in the queue, where its counters are found, until it is acknowledged. One that never is, or that the
/// module turns out at power-on not to have, would let an old line verify and a pad repeat. So it halts that module,
/// until that is erased.
class PairedLink : public memory::Freshness, memory::Courier {
public:
    /// Gives a module its pairing key, in the factory.
    using Provision = std::function<void(unsigned module, const crypto::Key&)>;

    PairedLink(const Means& means, Provision provision);

    kit::Counter unacknowledged;

    kit::Task recover(const crypto::Mac& secret, kit::Cursor& at) override;
    kit::Task fetch(std::uint64_t page, Leaves leaves, memory::Alarm& alarm, kit::Cursor& at) override;
    kit::Task cover(std::uint64_t page, Leaves leaves, memory::Tuple& tuple, memory::Alarm& alarm,
                    kit::Cursor& at) override;
    /// The modules keep the roots, so what the chip needs is the last sequence number for each.
    Block anchor() const override;
    void replace_anchor(const Block& sequences) override;
    void erase() override;

private:
    struct Session {
        crypto::Mac key;
        memory::Alarm halted;
        Time last_sealed{};
    };

    void admit(memory::Tuple& tuple) override;
    kit::Task send(const memory::Tuple& tuple, bool& delivered, kit::Cursor& at) override;
    void give_up(const memory::Tuple& tuple) override;

    kit::Task pair(unsigned module, const crypto::Mac& secret, kit::Cursor& at);
    kit::Task fetch_each(Leaves leaves, memory::Alarm& alarm, kit::Cursor& at);
    kit::Task fetch_one(PlacedBlock& leaf, memory::Alarm& alarm, kit::Cursor& at);
    unsigned module_of(std::uint64_t address) const { return layout().place_of(address).module; }
    std::uint64_t issued_to(unsigned module) const;
    Packet packet_of(const memory::Tuple& tuple) const;
    Packet packet_with_counters(const memory::Tuple& tuple, std::uint32_t counter_blocks) const;

    Provision provision_;
    kit::Medium issued_;           ///< The last sequence number, for each module
    memory::TimedUnits tag_units_; ///< One for each module
    kit::HeldUp<std::vector<Session>> sessions_;
};

} // namespace coffer::nvdimm
