#include "models/kit/payload.hpp"

namespace coffer::kit {

Payload* PayloadPool::make() {
    static auto* const pool = new PayloadPool; // It outlasts any model that still holds a payload at exit.
    return &pool->all_.emplace_back(static_cast<tlm::tlm_mm_interface*>(pool));
}

void PayloadPool::free(Payload* payload) {
    auto* const entry = static_cast<Entry*>(payload);
    entry->next = std::exchange(unused, entry);
    entry->reset();
}

} // namespace coffer::kit
