#pragma once

#include "firmware/abi/board.h"
#include "models/kit/registers.hpp"
#include "models/nvdimm/persistent_memory.hpp"

namespace coffer::board {

/// Tells firmware what the board is fitted with, and when its persistent memory has recovered.
class Inventory : public kit::Device {
public:
    Inventory(const sc_core::sc_module_name& name, kit::Context& context, unsigned drives,
              const nvdimm::PersistentMemory* pmem)
        : Device(name, context) {
        registers.declare({
            kit::constant("drives", INVENTORY_DRIVES, 8, drives),
            kit::constant("pmem size", INVENTORY_PMEM_SIZE, 8, pmem ? pmem->layout.capacity() : 0),
            kit::constant("pmem needs flush", INVENTORY_PMEM_NEEDS_FLUSH, 8, pmem && pmem->persistency.needs_flush()),
            {.name = "recovering",
             .offset = INVENTORY_RECOVERING,
             .width = 8,
             .read = [pmem](unsigned) { return pmem && !pmem->controller.is_ready(); }},
        });
    }

    kit::RegisterBank registers{*this, "registers"};
};

} // namespace coffer::board
