#pragma once

#include "models/kit/payload.hpp"
#include "models/kit/probe.hpp"

namespace coffer::kit {

/// Takes a flow from an initiator's cursor to a target's. It is an ignorable extension, so it passes any interconnect.
class FlowLabel : public Extension<FlowLabel> {
public:
    /// The payload's memory manager takes the label off again, so one that has none goes without.
    [[gnu::noinline]] static void put_on(Payload& payload, Flow flow) {
        if (!payload.has_mm())
            return;
        if (payload.get_extension<FlowLabel>() == nullptr)
            payload.set_auto_extension(new FlowLabel);
        payload.get_extension<FlowLabel>()->flow_ = flow;
        any_ = true;
    }

    static Flow on(const Payload& payload) {
        const FlowLabel* label = any_ ? payload.get_extension<FlowLabel>() : nullptr;
        return label != nullptr ? label->flow_ : 0;
    }

private:
    static inline bool any_ = false; ///< Spares a run that is not traced a call into the library at every socket

    Flow flow_ = 0;
};

} // namespace coffer::kit
