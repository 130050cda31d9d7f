#pragma once

#include "models/dshield/seal.hpp"

namespace coffer::dshield {

/// Watches the engine, and changes nothing.
class Observer {
public:
    virtual ~Observer() = default;

    /// The ciphertext is about to leave the chip.
    virtual void encrypted(unsigned /*drive*/, const Seal&, ByteView /*ciphertext*/) {}
    virtual void alarmed(unsigned /*drive*/, const std::string& /*reason*/) {}
};

} // namespace coffer::dshield
