#include "models/dshield/seal.hpp"

namespace coffer::dshield {
namespace {

crypto::Seed seed_of(const Seal& seal) {
    constexpr unsigned in_first = 64 - Seal::sector_bits, in_second = Seal::major_bits - in_first;
    static_assert(in_second + Seal::minor_bits <= 56, "the last byte numbers the chunks");
    return {seal.sector | seal.major << Seal::sector_bits,
            seal.major >> in_first | std::uint64_t{seal.minor} << in_second};
}

} // namespace

VolumeCipher::VolumeCipher(const crypto::Mac& chip_secret, std::uint64_t key)
    : hash(chip_secret.derive("tree", {key})), pads_(chip_secret.derive("pads", {key})),
      macs_(chip_secret.derive("macs", {key})) {}

Seal VolumeCipher::with_mac(Seal seal, ByteView ciphertext) const {
    std::array<std::uint64_t, 2> mac{};
    macs_.tag(seed_of(seal), ciphertext, bytes_of(mac).first(Seal::mac_bits / 8));
    seal.mac_low = mac[0];
    seal.mac_high = mac[1];
    return seal;
}

void VolumeCipher::encrypt(Seal& seal, ByteSpan sector) const {
    pads_.apply(seed_of(seal), sector);
    seal = with_mac(seal, sector);
}

bool VolumeCipher::verifies(const Seal& seal, ByteView ciphertext) const {
    return with_mac(seal, ciphertext) == seal;
}

bool VolumeCipher::decrypt(const Seal& seal, ByteSpan sector) const {
    if (!verifies(seal, sector))
        return false;
    pads_.apply(seed_of(seal), sector);
    return true;
}

} // namespace coffer::dshield
