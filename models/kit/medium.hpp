#pragma once

#include "models/kit/device.hpp"
#include "models/kit/sparse_store.hpp"
#include "models/kit/target_port.hpp"

namespace coffer::kit {

/// Carries out a transaction on a store at once, and sets its response. False if it lies outside.
template <typename Store>
bool transfer(Payload& payload, Store& store) {
    if (!accept_within(payload, store.size()))
        return false;
    if (payload.is_write())
        store.write(payload.get_address(), data_of(payload));
    else
        store.read(payload.get_address(), data_of(payload));
    return true;
}

/// Storage that, unless it is transient, outlasts a power cut and is what a saved machine consists of. Its owner then
/// changes it only through `Power`.
class Medium : public SparseStore, PowerClient {
public:
    Medium(const Device& owner, std::string_view name, Layout layout, Trust trust)
        : SparseStore(layout), PowerClient(owner.power()), name_(owner.qualified(name)), trust_(trust) {
        owner.context().exposed.stores.push_back({name_, trust, this});
    }

    const std::string& name() const { return name_; }
    Trust trust() const { return trust_; }

    bool transfer(Payload& payload) { return kit::transfer(payload, *this); }

private:
    void discharged() override {
        if (trust_ == Trust::transient)
            clear();
    }

    std::string name_;
    Trust trust_;
};

} // namespace coffer::kit
