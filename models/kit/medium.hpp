#pragma once

#include "models/kit/device.hpp"
#include "models/kit/sparse_store.hpp"
#include "models/kit/target_port.hpp"

namespace coffer::kit {

/// Who can get at stored bytes.
enum class Trust {
    on_chip,   ///< Guarded by hardware: no attacker reads or writes it except through the model's ports
    drive,     ///< Whoever holds the drive can read and write it
    module,    ///< Likewise for a memory module
    board,     ///< Likewise for a chip on the host's board
    transient, ///< Nobody after a cut, as they are lost with the power
};

/// Storage that, unless it is transient, outlasts a power cut and is what a saved machine consists of. Its owner then
/// changes it only through `Power`.
class Medium : public SparseStore, PowerClient {
public:
    Medium(const Device& owner, std::string_view name, Layout layout, Trust trust)
        : SparseStore(layout), PowerClient(owner.power()), name_(owner.qualified(name)), trust_(trust) {
        owner.context().media.push_back(this);
    }

    const std::string& name() const { return name_; }
    Trust trust() const { return trust_; }

    /// Carries out a transaction at once and sets its response. False if it lies outside.
    bool transfer(Payload& payload) {
        if (!accept_within(payload, size()))
            return false;
        if (payload.is_write())
            write(payload.get_address(), data_of(payload));
        else
            read(payload.get_address(), data_of(payload));
        return true;
    }

private:
    void discharged() override {
        if (trust_ == Trust::transient)
            clear();
    }

    std::string name_;
    Trust trust_;
};

} // namespace coffer::kit
