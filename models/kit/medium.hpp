#pragma once

#include "models/kit/device.hpp"
#include "models/kit/sparse_store.hpp"

namespace coffer::kit {

/// Who can get at stored bytes.
enum class Trust {
    on_chip, ///< Guarded by hardware: no attacker reads or writes it except through the model's ports
    drive,   ///< Whoever holds the drive can read and write it
    module,  ///< Likewise for a memory module
};

/// Non-volatile storage: it outlasts a power cut, and is what a saved machine consists of.
/// Its owner changes it only through `Power`.
class Medium : public SparseStore {
public:
    Medium(const Device& owner, std::string_view name, Layout layout, Trust trust)
        : SparseStore(layout), name_(owner.qualified(name)), trust_(trust) {
        owner.context().media.push_back(this);
    }

    const std::string& name() const { return name_; }
    Trust trust() const { return trust_; }

private:
    std::string name_;
    Trust trust_;
};

} // namespace coffer::kit
