#pragma once

#include "models/nvdimm/persistent_memory.hpp"

namespace coffer::inspect {

std::string summarise_memory(const nvdimm::PersistentMemory& pmem);
/// What a module has left to do at power-on, in words. Empty if nothing.
std::string unfinished_writes(const nvdimm::Module& module);

} // namespace coffer::inspect
