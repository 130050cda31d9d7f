#pragma once

#include "models/board/host.hpp"
#include "models/ssd/drive.hpp"
#include "platform/machines/catalog.hpp"
#include "platform/machines/refit.hpp"

namespace coffer::machines {

/// The hardware of one run. SystemC elaborates once, so there is one in a process.
struct Machine {
    Machine(Parts fitted, kit::Settings settings, kit::Timing timing, std::uint64_t seed, const RefitMaker& make_refit);

    const Parts parts;
    /// A refit may add SystemC processes, or models that read the kernel's clock.
    const bool has_foreign_models;
    kit::Registry registry;
    kit::Context context;
    const std::shared_ptr<Refit> refit;
    const std::unique_ptr<pcie::RootComplex> pcie;
    const std::unique_ptr<dshield::Engine> dshield;
    const std::unique_ptr<nvdimm::PersistentMemory> pmem;
    board::Host host{"host", context, {pcie.get(), dshield.get(), pmem.get()}};
    std::deque<ssd::Drive> drives; ///< All alike

    std::vector<cpu::Hart*> cores();
    /// Of all the drives together.
    std::uint64_t count(kit::Counter ssd::Flash::*operations) const;
};

} // namespace coffer::machines
