#pragma once

#include "models/kit/bus.hpp"
#include "models/ssd/write_buffer.hpp"

namespace coffer::machines {

struct Machine;

/// How a platform's hardware departs from the stock machine. It is made before the stock parts, and owns the models
/// that it adds.
class Refit {
public:
    virtual ~Refit() = default;

    /// Before a bus is built: "host.bus", "ssd.bus", "ssd1.bus" and so on. A window may be added, taken away or given
    /// another target, and an initiator added. Any TLM-2.0 socket of 64 bits will do.
    virtual void arrange(std::string_view /*bus*/, kit::Bus::Plan& /*plan*/) {}

    /// A drive's write buffer, or none for the stock one. For the kind `acm` it must be an ssd::GuardedBuffer.
    virtual std::unique_ptr<ssd::WriteBuffer> make_buffer(const char* /*name*/, kit::Context& /*context*/,
                                                          ssd_buffer_kind /*kind*/) {
        return nullptr;
    }

    /// When all is built: for interrupts and other wires.
    virtual void connect(Machine& /*machine*/) {}
};

} // namespace coffer::machines
