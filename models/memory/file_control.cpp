#include "models/memory/file_control.hpp"

#include "models/memory/key_parcel.hpp"

namespace coffer::memory {
namespace {

bool is_handle(std::uint64_t value) {
    return value != 0 && value == static_cast<Handle>(value);
}

fsencr_status status_of(Alarm alarm) {
    return alarm.empty()                 ? FSENCR_DONE
           : alarm == denial::no_key     ? FSENCR_NO_KEY
           : alarm == denial::not_a_file ? FSENCR_INVALID
                                         : FSENCR_TAMPERED;
}

} // namespace

FileControl::FileControl(const sc_core::sc_module_name& name, Controller& controller)
    : Device(name, controller.context()), controller_(controller) {
    Request& request = live_->request;
    registers.declare({
        {.name = "command",
         .offset = FSENCR_COMMAND,
         .width = 8,
         .write = std::bind_front(&FileControl::begin, this),
         .help = "Starts a command, unless one is under way"},
        kit::read_only("status", FSENCR_STATUS, live_->status).described("Of the latest command"),
        kit::variable("handle", FSENCR_HANDLE, request.handle)
            .described("Names a file's key. It is not zero, and its upper half is.",
                       {{"file", kit::bits(13, 0), "The paper's file ID"},
                        {"group", kit::bits(31, 14), "The paper's group ID"}}),
        kit::variable("page", FSENCR_PAGE, request.page)
            .described("The first 4 KiB page, counted from the start of persistent memory"),
        kit::variable("pages", FSENCR_PAGES, request.pages).described("How many: 1 to 512"),
        {.name = "key",
         .offset = FSENCR_KEY,
         .width = 8,
         .count = FSENCR_KEY_SIZE / 8,
         .write = [&request](const kit::RegisterWrite& write) { request.key[write.index] = write.value; },
         .secret = true,
         .help = "A file's key, or the administrator's credential. Each command clears it."},
        {.name = "parcel",
         .offset = FSENCR_PARCEL,
         .width = 8,
         .count = FSENCR_PARCEL_SIZE / 8,
         .read = [this](unsigned index) { return live_->parcel[index]; },
         .write = [this](const kit::RegisterWrite& write) { live_->parcel[write.index] = write.value; },
         .secret = true,
         .help = "The chip's secret and root, sealed under the credential"},
    });
}

FileControl::Kept FileControl::kept() const {
    Kept values{};
    kept_.read(0, bytes_of(values));
    return values;
}

void FileControl::return_to_service() {
    const Kept in_service{kept().verifier, 1, 0};
    kept_.write(0, bytes_of(in_service));
}

void FileControl::power_on() {
    *controller_.halted_ = kept().exported != 0;
}

void FileControl::begin(const kit::RegisterWrite& write) {
    if (live_->status == FSENCR_BUSY)
        return;
    live_->status = FSENCR_BUSY;
    live_->request.command = write.value;
    const Request request = live_->request;
    live_->request.key = {};
    spawn(execute(request, cursor(write.time)));
}

kit::Task FileControl::execute(Request request, kit::Cursor at) {
    at.advance_to(at.now() + *controller_.latency);
    co_await at.sync();
    const auto credential = std::bit_cast<crypto::Key>(request.key);
    fsencr_status status = FSENCR_INVALID;
    if (request.command == FSENCR_UNLOCK)
        live_->unlocked |= (status = authenticate(credential)) == FSENCR_DONE;
    else if (!live_->unlocked || !controller_.is_ready())
        status = FSENCR_LOCKED;
    else if (request.command == FSENCR_EXPORT)
        co_await export_keys(credential, status, at);
    else if (request.command == FSENCR_IMPORT)
        co_await import_keys(credential, status, at);
    else if (*controller_.halted_)
        status = FSENCR_DENIED;
    else if (request.command == FSENCR_INSTALL || request.command == FSENCR_REMOVE)
        co_await change_key(request, status, at);
    else if (request.command == FSENCR_STAMP || request.command == FSENCR_SHRED || request.command == FSENCR_REKEY)
        co_await rebind(request, status, at);
    co_await at.yield();
    live_->status = status;
}

fsencr_status FileControl::authenticate(const crypto::Key& credential) {
    if (live_->tries_left == 0)
        return FSENCR_LOCKED;
    const Kept first{crypto::Mac(credential).derive("administrator"), 1, 0};
    if (kept().enrolled == 0)
        power().apply_now("administrator's enrolment", [&] { kept_.write(0, bytes_of(first)); });
    if (kept().verifier == first.verifier)
        return FSENCR_DONE;
    --live_->tries_left;
    return FSENCR_DENIED;
}

kit::Task FileControl::change_key(const Request& request, fsencr_status& status, kit::Cursor& at) {
    if (!is_handle(request.handle))
        co_return;
    std::optional<crypto::Key> key;
    if (request.command == FSENCR_INSTALL)
        key = std::bit_cast<crypto::Key>(request.key);
    bool fits = true;
    Alarm alarm;
    co_await controller_.keys_->change(request.handle, key, fits, alarm, at);
    status = fits || !alarm.empty() ? status_of(alarm) : FSENCR_FULL;
}

kit::Task FileControl::rebind(const Request& request, fsencr_status& status, kit::Cursor& at) {
    const bool shreds = request.command == FSENCR_SHRED;
    const std::uint64_t pages = page_of(controller_.capacity());
    if ((!shreds && !is_handle(request.handle)) || request.pages == 0 || request.pages > FSENCR_MOST_PAGES ||
        request.page >= pages || request.pages > pages - request.page)
        co_return;
    EncryptionEngine::Rebinding rebinding{request.page, shreds ? 0 : static_cast<Handle>(request.handle),
                                          request.command == FSENCR_REKEY};
    Time durable{};
    status = FSENCR_DONE;
    for (; rebinding.page < request.page + request.pages; ++rebinding.page) {
        Alarm alarm;
        co_await controller_.rebind(rebinding, alarm, durable, at);
        if (!alarm.empty())
            status = status_of(alarm);
        if (denial::is_one(alarm))
            break;
    }
    at.advance_to(durable);
}

/// Two chips that went on with one secret would use pads twice, so this one stops for good before the parcel exists.
/// It keeps its secret, so that an export which a cut broke off can be repeated.
kit::Task FileControl::export_keys(crypto::Key credential, fsencr_status& status, kit::Cursor& at) {
    if ((status = authenticate(credential)) != FSENCR_DONE)
        co_return;
    co_await clean_caches(at);
    if (!controller_.lost_->empty()) { // The other chip would take their stale contents for good.
        status = FSENCR_TAMPERED;
        co_return;
    }
    co_await controller_.halt(at);
    co_await controller_.engine_->freshness().prepare_export(at);
    const Kept retired{kept().verifier, 1, 1};
    kit::Change change{"export of the chip's keys", at.now(), at.now(), [&] { kept_.write(0, bytes_of(retired)); }};
    co_await power().apply(std::move(change));

    KeyParcel::Contents contents{.anchor = controller_.engine_->freshness().anchor()};
    controller_.engine_->secret.read(0, contents.secret);
    kit::Random& random = context().random;
    const std::uint64_t nonce = random.next();
    live_->parcel =
        std::bit_cast<decltype(live_->parcel)>(KeyParcel::sealed(contents, credential, {nonce, random.next()}));
}

kit::Task FileControl::import_keys(crypto::Key credential, fsencr_status& status, kit::Cursor& at) {
    const auto contents = std::bit_cast<KeyParcel>(live_->parcel).opened(credential);
    Freshness& freshness = controller_.engine_->freshness();
    status = FSENCR_DENIED;
    if (!contents || (kept().exported == 0 && (!crypto::is_blank(freshness.anchor()) || !controller_.queue.empty())))
        co_return;
    co_await controller_.halt(at);
    kit::Change change{"import of another chip's keys", at.now(), at.now(), [&] {
                           controller_.engine_->secret.write(0, contents->secret);
                           freshness.replace_anchor(contents->anchor);
                           controller_.lost_->clear();
                           return_to_service();
                       }};
    co_await power().apply(std::move(change));
    status = FSENCR_DONE;
}

} // namespace coffer::memory
