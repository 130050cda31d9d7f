#pragma once

#include "firmware/abi/nvme.h"
#include "models/kit/countdown.hpp"
#include "models/kit/units.hpp"

#include <optional>

namespace coffer::nvme {

/// What goes wrong with the completions of some commands.
struct CompletionFault {
    struct Effect {
        std::uint16_t status = NVME_SUCCESS; ///< If not this, it replaces the command's own
        Time delay{};
        bool lost = false;
        bool carried_out = true;
    };

    Effect effect;
    kit::Countdown when;
    bool admin = false;
    std::optional<std::uint8_t> opcode;
    std::optional<std::uint32_t> nsid;

    /// Asked once for each command, as it is fetched.
    bool strikes(unsigned queue, const nvme_command& command) {
        return admin == (queue == 0) && opcode.value_or(command.opcode) == command.opcode &&
               nsid.value_or(command.nsid) == command.nsid && when.strikes();
    }
};

} // namespace coffer::nvme
