#pragma once

#include "firmware/abi/ssd.h"
#include "models/kit/medium.hpp"
#include "models/kit/registers.hpp"

namespace coffer::ssd {

/// A few non-volatile bytes on the controller's chip, and a generator of random numbers to make keys with. What is
/// replaced here is gone, which cannot be said of flash, and so destroying a key takes one write.
class KeyStore : public kit::Device {
public:
    KeyStore(const sc_core::sc_module_name& name, kit::Context& context) : Device(name, context) {
        registers.declare({
            {.name = "random",
             .offset = SSD_KEY_STORE_RANDOM,
             .width = 8,
             .read = [&context](unsigned) { return context.random.next(); },
             .pops = true,
             .secret = true,
             .help = "Each read gives 64 fresh random bits"},
            {.name = "commit",
             .offset = SSD_KEY_STORE_COMMIT,
             .width = 8,
             .write = [this](const auto&) { commit(); },
             .help = "Any write stores all that has been written to `data`, in one atomic step"},
            {.name = "data",
             .offset = SSD_KEY_STORE_DATA,
             .width = 8,
             .count = words,
             .read = [this](unsigned index) { return stored()[index]; },
             .write = [this](const auto& write) { (*staged_)[write.index] = write.value; },
             .secret = true,
             .help = "Reads give the 256 bytes that are stored; writes are staged until `commit`"},
        });
    }

    kit::RegisterBank registers{*this, "registers"};

private:
    static constexpr unsigned words = SSD_KEY_STORE_SIZE / sizeof(std::uint64_t);
    using Contents = std::array<std::uint64_t, words>;

    Contents stored() const {
        Contents contents;
        cells_.read(0, bytes_of(contents));
        return contents;
    }

    void commit() {
        power().apply_now("key store write", [this] { cells_.write(0, bytes_of(*staged_)); });
        staged_.reset();
    }

    kit::Medium cells_{*this, "cells", {1, SSD_KEY_STORE_SIZE}, kit::Trust::on_chip};
    kit::Powered<Contents> staged_{power()};
};

} // namespace coffer::ssd
