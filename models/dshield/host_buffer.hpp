#pragma once

#include "models/dshield/status.hpp"
#include "models/kit/recycler.hpp"
#include "models/kit/scheduler.hpp"
#include "models/memory/foreign.hpp"

namespace coffer::dshield {

/// The data of a host's command. Its PRPs are copied on to the chip once, and only that copy is used.
class HostBuffer {
public:
    using Memory = std::function<kit::Task(kit::Payload&, kit::Cursor&)>;

    explicit HostBuffer(const Memory& memory) : memory_(memory) {}

    kit::Task locate(const nvme_command& command, std::size_t length, Status& status, kit::Cursor& at);
    std::uint64_t address_of(std::size_t offset) const {
        return pages_.at((start_ + offset) / NVME_PAGE_SIZE) + (start_ + offset) % NVME_PAGE_SIZE;
    }

    /// With `foreign`, the bytes must lie in one page.
    kit::Task transfer(tlm::tlm_command command, std::size_t offset, ByteSpan bytes, Status& status, kit::Cursor& at,
                       memory::Foreign* foreign = nullptr) const;

private:
    kit::Task access(tlm::tlm_command command, std::uint64_t address, ByteSpan bytes, Status& status, kit::Cursor& at,
                     memory::Foreign* foreign = nullptr) const;

    const Memory& memory_;
    kit::RecycledVector<std::uint64_t> pages_;
    std::size_t start_ = 0; ///< Within the first
};

} // namespace coffer::dshield
