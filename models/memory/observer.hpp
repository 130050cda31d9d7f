#pragma once

#include "models/memory/layout.hpp"
#include "models/memory/protection.hpp"

namespace coffer::memory {

/// Watches a memory controller, and changes nothing.
class Observer {
public:
    virtual ~Observer() = default;

    /// A write has been taken, and later reads must see it.
    virtual void wrote(const PlacedBlock& /*plaintext*/) {}
    /// As part of that write.
    virtual void encrypted(const PlacedBlock& /*plaintext*/, crypto::Counter) {}
    /// The oldest write that was not durable now is, and only now may its ciphertext leave the chip.
    virtual void persisted() {}
    virtual void read(const PlacedBlock& /*plaintext*/) {}
    virtual void alarmed(std::uint64_t /*line*/, Alarm) {}
};

} // namespace coffer::memory
