#include "models/ssd/aes_engine.hpp"

#include "models/ssd/generated_data.hpp"

namespace coffer::ssd {

AesEngine::AesEngine(const sc_core::sc_module_name& name, kit::Context& context) : Device(name, context) {
    registers.declare({
        {.name = "forget",
         .offset = SSD_AES_FORGET,
         .width = 8,
         .write = [this](const auto&) { forget(); },
         .help = "Any write empties all the key slots, and clears `share`"},
        {.name = "share",
         .offset = SSD_AES_SHARE,
         .width = 1,
         .count = SECURITY_KEY_SIZE,
         .write = kit::method<&AesEngine::write_share>(this),
         .secret = true,
         .help = "The drive's own share of the keys: 32 bytes that are XORed into the key of each slot"},
        {.name = "keys",
         .offset = SSD_AES_KEYS,
         .width = 1,
         .count = SECURITY_KEY_SLOTS * SECURITY_KEY_SIZE,
         .write = kit::method<&AesEngine::write_key>(this),
         .secret = true,
         .help = "Eight key slots of 32 bytes, each with an XTS data key and then its tweak key"},
    });
}

void AesEngine::write_key(const kit::RegisterWrite& write) {
    Slot& slot = live_->slots[write.index / SECURITY_KEY_SIZE];
    slot.written[write.index % SECURITY_KEY_SIZE] = write.value;
    slot.key.reset();
    slot.cipher.reset();
    // What was written is cleared, or firmware could replace a key one word at a time, and so guess it by words.
    if (write.index % SECURITY_KEY_SIZE == SECURITY_KEY_SIZE - 1)
        slot.key = std::exchange(slot.written, {});
}

void AesEngine::write_share(const kit::RegisterWrite& write) {
    live_->share[write.index] = write.value;
    for (Slot& slot : live_->slots)
        slot.cipher.reset();
}

void AesEngine::forget() {
    live_->slots = {};
    live_->share = {};
}

const std::shared_ptr<crypto::Xts>& AesEngine::cipher_in(unsigned slot) {
    auto& [written, key, cipher] = live_->slots[slot];
    if (key && !cipher) {
        Key joined;
        std::ranges::transform(*key, live_->share, joined.begin(), std::bit_xor<std::uint8_t>());
        cipher = std::make_shared<crypto::Xts>(joined);
    }
    return cipher;
}

void AesEngine::encrypt(const ssd_dma_job& job, std::size_t offset, ByteSpan sectors) {
    const bool begins_page = recipes != nullptr && offset == 0 && job.length == SSD_PAGE_SIZE;
    const std::optional<std::uint64_t> position = begins_page ? generator_of(sectors) : std::nullopt;
    const std::shared_ptr<crypto::Xts>& cipher = cipher_in(job.key_slot);
    cipher->encrypt(job.sector + offset / SSD_SECTOR_SIZE, sectors, SSD_SECTOR_SIZE);
    if (position)
        recipes->remember(recipes->encrypted(*position, job.sector, cipher), sectors);
}

kit::Task AesEngine::claim(ssd_cipher cipher, kit::Cursor& at) {
    co_await at.sync();
    co_await live_->units.acquire(cipher == SSD_CIPHER_DECRYPT);
}

kit::Task AesEngine::transform(const ssd_dma_job& job, std::size_t offset, ByteSpan sectors, kit::Cursor& at,
                               ssd_job_status& status) {
    const std::uint64_t first_sector = job.sector + offset / SSD_SECTOR_SIZE;
    const std::int64_t count = std::ssize(sectors) / SSD_SECTOR_SIZE;
    const kit::Span span(unit_, at, job.cipher == SSD_CIPHER_ENCRYPT ? "encrypt" : "decrypt",
                         kit::decimal("sector", first_sector), kit::decimal("sectors", count),
                         kit::decimal("slot", job.key_slot));
    if (crypto::Xts* xts = cipher_in(job.key_slot).get(); xts == nullptr) {
        status = SSD_JOB_NO_KEY;
    } else if (job.cipher == SSD_CIPHER_ENCRYPT) {
        encrypt(job, offset, sectors);
        encrypted += count;
    } else {
        xts->decrypt(first_sector, sectors, SSD_SECTOR_SIZE);
        decrypted += count;
    }
    const Time duration = offset == 0 ? units.duration_on_one(count) : count * units.occupancy();
    busy += duration;
    co_await at.wait(duration);
    co_await at.sync();
}

} // namespace coffer::ssd
