#pragma once

#include "firmware/abi/board.h"
#include "models/kit/registers.hpp"

namespace coffer::board {

/// SiFive's test finisher, by which a guest ends the run with an exit status.
class Finisher : public kit::Device {
public:
    Finisher(const sc_core::sc_module_name& name, kit::Context& context) : Device(name, context) {
        registers.declare(
            {{.name = "finish", .offset = 0, .width = 4, .write = [this](const kit::RegisterWrite& write) {
                  if ((write.value & 0xffff) == FINISHER_PASS)
                      finished(0);
                  else if ((write.value & 0xffff) == FINISHER_FAIL)
                      finished(static_cast<int>(write.value >> 16));
              }}});
    }

    kit::RegisterBank registers{*this, "registers"};
    std::function<void(int status)> finished = [](int) {};
};

} // namespace coffer::board
