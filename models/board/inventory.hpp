#pragma once

#include "firmware/abi/board.h"
#include "firmware/abi/pmo.h"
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

    Inventory(const sc_core::sc_module_name& name, kit::Context& context, const kit::Scope& host,
              const Contents& board);

    kit::RegisterBank registers{*this, "registers"};

private:
    void declare_for_files(const kit::Scope& host);
    void declare_for_objects(const kit::Scope& pmo);
};

} // namespace coffer::board
