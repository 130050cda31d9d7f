#include "models/board/vault.hpp"

#include "firmware/abi/board.h"

namespace coffer::board {

Vault::Vault(const sc_core::sc_module_name& name, kit::Context& context) : Device(name, context) {
    registers.declare({
        {.name = "filled", .offset = VAULT_FILLED, .width = 8, .read = [this](unsigned) { return readable(); }},
        {.name = "seal", .offset = VAULT_SEAL, .width = 8, .write = [this](const auto&) { *sealed_ = true; }},
        {.name = "secrets",
         .offset = VAULT_SECRETS,
         .width = 1,
         .count = sizeof(security_secrets),
         .read = [this](unsigned index) { return readable() ? bytes_of(*secrets)[index] : 0; }},
    });
}

} // namespace coffer::board
