#include "platform/bench/drivers/file_engine.hpp"

#include <fmt/format.h>

namespace coffer::bench {
namespace {

/// From FSENCR_UNLOCK, and from FSENCR_INVALID.
constexpr std::array<std::string_view, 9> commands{"unlock", "install", "remove", "stamp",  "shred",
                                                   "rekey",  "export",  "import", "reclaim"};
constexpr std::array<std::string_view, 6> refusals{
    "there is no such handle or page",
    "the engine is locked",
    "denied: the credential or the parcel is wrong, or the chip is not free to do it",
    "a key is not installed",
    "there is no room for the key",
    "memory failed a check"};

} // namespace

void FileEngine::require() const {
    if (!is_fitted_)
        supervisor_.skip("the platform has no file encryption engine");
}

fsencr_command FileEngine::command_named(std::string_view name) {
    const auto* found = std::ranges::find(commands, name);
    if (found == commands.end())
        throw kit::InputError("FsEncr has no command '{}'; use {}", name, fmt::join(commands, ", "));
    return static_cast<fsencr_command>(FSENCR_UNLOCK + (found - commands.begin()));
}

void FileEngine::store(fsencr_register first, ByteView words) {
    require();
    const nvme_command entry{.prp1 = BOARD_FSENCR + first, .cdw10 = static_cast<std::uint32_t>(words.size())};
    agent_.control_request("a store to FsEncr's registers", {.kind = REQUEST_STORE, .entry = entry, .data = words});
}

ByteView FileEngine::load(fsencr_register first, std::uint32_t length) {
    const nvme_command entry{.prp1 = BOARD_FSENCR + first, .cdw10 = length};
    return agent_
        .control_request("a load from FsEncr's registers", {.kind = REQUEST_LOAD, .entry = entry, .length = length})
        .data;
}

void FileEngine::execute(fsencr_command command, const Arguments& arguments) {
    store(FSENCR_HANDLE, bytes_of(std::array{arguments.handle, arguments.page, arguments.pages}));
    store(FSENCR_KEY, arguments.key);
    store(FSENCR_COMMAND, bytes_of(std::uint64_t{command}));
    std::uint64_t status = FSENCR_BUSY;
    while (status == FSENCR_BUSY)
        std::ranges::copy(load(FSENCR_STATUS, sizeof status), bytes_of(status).begin());
    if (status != FSENCR_DONE)
        throw kit::Failure("FsEncr's {} failed: {}", commands.at(command - FSENCR_UNLOCK),
                           refusals.at(status - FSENCR_INVALID));
}

std::string FileEngine::export_keys(const crypto::Key& credential) {
    execute(FSENCR_EXPORT, {.key = credential});
    return std::string(text_of(load(FSENCR_PARCEL, FSENCR_PARCEL_SIZE)));
}

void FileEngine::import_keys(ByteView parcel, const crypto::Key& credential) {
    if (parcel.size() != FSENCR_PARCEL_SIZE)
        throw kit::InputError("a parcel is {} bytes long, not {}; pass what owner.export returned",
                              int{FSENCR_PARCEL_SIZE}, parcel.size());
    store(FSENCR_PARCEL, parcel);
    execute(FSENCR_IMPORT, {.key = credential});
}

} // namespace coffer::bench
