#pragma once

#include "firmware/abi/security.h"
#include "firmware/abi/ssd.h"
#include "models/crypto/unit_spec.hpp"
#include "models/crypto/xts.hpp"
#include "models/kit/line.hpp"
#include "models/kit/registers.hpp"
#include "models/ssd/recipes.hpp"

#include <array>

namespace coffer::ssd {

/// XTS-AES-128 units in the DMA engine's path, with volatile, write-only key slots. Each unit serves one job at a time.
/// A host waits for decryption and seldom for encryption, so decryption goes first.
class AesEngine : public kit::Device {
public:
    AesEngine(const sc_core::sc_module_name& name, kit::Context& context);

    kit::RegisterBank registers{*this, "registers"};
    kit::LineInput link_lost{[this](bool) { forget(); }};

    crypto::UnitSpec units{
        *this, {"", "the drive's AES units", 1720ns, {0ns, 1ms}, "Time to encrypt or decrypt a 512-byte sector"}};
    kit::Flag pipelined{
        *this, "pipelined", false,
        "Passes each sector on as it is done; otherwise a job holds its AES unit until its data are written"};
    kit::Counter encrypted{*this, "encrypted", "sectors", "Sectors that the drive's AES units encrypted"};
    kit::Counter decrypted{*this, "decrypted", "sectors", "Sectors that the drive's AES units decrypted"};
    kit::TimeCounter busy{*this, "busy_ns",
                          "Time for which the drive's AES units were working, and not merely held by a job, summed"};

    /// If set, it is told how to make the ciphertext of generated data again.
    Recipes* recipes = nullptr;
    /// Null while that slot has no key.
    const std::shared_ptr<crypto::Xts>& cipher_in(unsigned slot);

    /// A job has a unit from when `claim` ends until it calls `release`.
    kit::Task claim(ssd_cipher cipher, kit::Cursor& at);
    void release() { live_->units.release(scheduler()); }
    /// Transforms whole sectors of a job in place, from `offset` in it. If its slot has no key, it sets `status`
    /// instead. Sectors after a job's first entered the unit while that was in it, so they are done an initiation
    /// interval apart.
    kit::Task transform(const ssd_dma_job& job, std::size_t offset, ByteSpan sectors, kit::Cursor& at,
                        ssd_job_status& status);

private:
    using Key = std::array<std::uint8_t, SECURITY_KEY_SIZE>;
    struct Slot {
        Key written{};
        std::optional<Key> key;
        std::shared_ptr<crypto::Xts> cipher; ///< Of the key and the share, from its first use
    };
    struct Volatile {
        std::array<Slot, SECURITY_KEY_SLOTS> slots{};
        Key share{};
        kit::Semaphore units;
    };

    void write_key(const kit::RegisterWrite& write);
    void write_share(const kit::RegisterWrite& write);
    void forget();
    void encrypt(const ssd_dma_job& job, std::size_t offset, ByteSpan sectors);

    kit::Probe unit_{*this, "unit"};
    kit::Powered<Volatile> live_{power(), {.units = kit::Semaphore(*units.count)}};
};

} // namespace coffer::ssd
