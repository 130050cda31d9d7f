#include "models/crypto/signature.hpp"
#include "platform/bench/bench.hpp"
#include "platform/script/script.hpp"
#include "platform/support/files.hpp"
#include "platform/support/firmware.hpp"

namespace coffer::script {
namespace {

/// The owner's secrets, but for those that `changes` gives.
security_secrets secrets_with(const bench::Owner& owner, const std::optional<Table>& changes) {
    security_secrets secrets = owner.secrets();
    Options options(changes);
    if (const auto code = options.get<Value>("code"); !code.is_nil())
        code.copy_to(secrets.code, "a code");
    if (const auto keys = options.get<std::optional<Table>>("keys")) {
        for (const auto& [slot, key] : keys->entries()) {
            if (slot.as<std::uint64_t>("a key's slot") >= SECURITY_KEY_SLOTS)
                throw kit::InputError("a key's slot must be 0 to {}, not {}", SECURITY_KEY_SLOTS - 1, slot.describe());
            key.copy_to(secrets.keys[slot.as<std::uint64_t>("")], "a key");
        }
    }
    options.finish();
    return secrets;
}

} // namespace

void define_owner(Script& script) {
    Interpreter& lua = script.lua;
    const auto owner = [&]() -> bench::Owner& { return script.bench_with({.drive = true}).owner; };
    using Changes = std::optional<Table>;

    lua.define("owner.secrets", [&] {
        const security_secrets& secrets = script.bench().owner.secrets();
        const Table keys = lua.new_table();
        for (int slot = 0; slot < SECURITY_KEY_SLOTS; ++slot)
            keys.set(slot, ByteView(secrets.keys[slot]));
        return lua.new_table({{"code", ByteView(secrets.code)}, {"keys", keys}});
    });
    lua.define("owner.remember", [&](const Changes& changes) {
        script.bench().owner.remember(secrets_with(script.bench().owner, changes));
    });

    lua.define("owner.status", [&lua, owner] {
        const security_status status = owner().status();
        return lua.new_table({{"provisioned", status.provisioned != 0},
                              {"locked", status.locked != 0},
                              {"tries_left", status.tries_left}});
    });
    lua.define("owner.lock", [owner] { owner().send(SECURITY_LOCK); });
    lua.define("owner.revert", [owner] { owner().send(SECURITY_REVERT); });
    lua.define("owner.unlock", [owner](const Changes& changes) {
        owner().send(SECURITY_UNLOCK, {.secrets = secrets_with(owner(), changes)});
    });
    lua.define("owner.change_code", [owner](const Value& code) {
        security_message message{.secrets = owner().secrets()};
        code.copy_to(message.new_code, "a code");
        owner().send(SECURITY_CHANGE_CODE, message);
        std::ranges::copy(message.new_code, message.secrets.code);
        owner().remember(message.secrets);
    });

    lua.define("owner.firmware_update", [&](const std::string& firmware, const Changes& fields) {
        Options options(fields);
        const auto key = options.get<Value>("signing_key");
        options.finish();
        std::string update = support::read_file(support::firmware_path(script.resolve(firmware)));
        if (crypto::SigningKey signing; !key.is_nil()) {
            key.copy_to(signing, "a signing key");
            update += text_of(crypto::sign(view_of(update), signing));
        }
        return update;
    });
}

} // namespace coffer::script
