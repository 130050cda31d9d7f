#pragma once

#include "models/board/host.hpp"
#include "models/ssd/drive.hpp"
#include "platform/machines/parts.hpp"

namespace coffer::machines {

/// The hardware of one run. SystemC elaborates once, so there is one in a process.
struct Machine {
    Machine(Parts fitted, kit::Settings settings, kit::Timing timing, std::uint64_t seed)
        : parts(fitted), registry{std::move(settings)}, context("sim", registry, timing, seed) {}

    const Parts parts;
    kit::Registry registry;
    kit::Context context;
    const std::unique_ptr<pcie::RootComplex> pcie = make_if<pcie::RootComplex>(parts.drive, "pcie", context);
    const std::unique_ptr<nvdimm::PersistentMemory> pmem =
        make_if<nvdimm::PersistentMemory>(parts.persistent_memory, context);
    board::Host host{"host", context, pcie.get(), pmem.get()};
    const std::unique_ptr<ssd::Drive> drive = pcie ? std::make_unique<ssd::Drive>("ssd", context, pcie->link) : nullptr;

    std::vector<cpu::Hart*> cores() {
        std::vector<cpu::Hart*> all;
        for (cpu::Hart& hart : host.harts)
            all.push_back(&hart);
        if (drive)
            all.push_back(&drive->core);
        return all;
    }

private:
    template <typename Part, typename... Arguments>
    static std::unique_ptr<Part> make_if(bool fitted, Arguments&&... arguments) {
        return fitted ? std::make_unique<Part>(std::forward<Arguments>(arguments)...) : nullptr;
    }
};

} // namespace coffer::machines
