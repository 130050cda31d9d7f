#pragma once

#include "firmware/abi/board.h"
#include "models/kit/registers.hpp"
#include "models/nvdimm/persistent_memory.hpp"

namespace coffer::board {

/// Tells firmware what the board is fitted with and set up for, and when its persistent memory has recovered.
class Inventory : public kit::Device {
public:
    struct Contents {
        Bytes ram;
        std::size_t drives;
        bool dshield;
        const nvdimm::PersistentMemory* pmem;
    };

    Inventory(const sc_core::sc_module_name& name, kit::Context& context, const kit::Scope& host, const Contents& board)
        : Device(name, context) {
        const nvdimm::PersistentMemory* pmem = board.pmem;
        registers.declare({
            kit::constant("drives", INVENTORY_DRIVES, 8, board.drives),
            kit::constant("pmem size", INVENTORY_PMEM_SIZE, 8, pmem ? pmem->controller.capacity() : 0),
            kit::constant("pmem needs flush", INVENTORY_PMEM_NEEDS_FLUSH, 8, pmem && pmem->persistency.needs_flush()),
            {.name = "recovering",
             .offset = INVENTORY_RECOVERING,
             .width = 8,
             .read = [pmem](unsigned) { return pmem && !pmem->controller.is_ready(); }},
            kit::constant("ram size", INVENTORY_RAM_SIZE, 8, board.ram.count),
            kit::constant("d-shield", INVENTORY_DSHIELD, 8, board.dshield),
            kit::constant("fsencr", INVENTORY_FSENCR, 8, pmem && pmem->file_control),
        });
        if (board.drives == 0)
            return;
        const kit::Choice layer(host, "block_layer", BLOCK_LAYER_NONE, {"none", "crypt", "crypt-integrity"},
                                "What the agent's software does to blocks above its driver", kit::Shapes::storage);
        const kit::Flag load_reads(host, "load_reads", false, "A hart loads each line of a read before it is done");
        registers.declare({kit::constant("block layer", INVENTORY_BLOCK_LAYER, 8, *layer),
                           kit::constant("load reads", INVENTORY_LOAD_READS, 8, *load_reads)});
    }

    kit::RegisterBank registers{*this, "registers"};
};

} // namespace coffer::board
