#pragma once

#include "models/kit/registers.hpp"
#include "models/memory/controller.hpp"

namespace coffer::memory {

/// The registers by which a kernel drives FsEncr (firmware/abi/fsencr.h), the administrator's lock in front of them,
/// and the export of the chip's keys. One command runs at a time.
class FileControl : public kit::Device {
public:
    FileControl(const sc_core::sc_module_name& name, Controller& controller);

    kit::RegisterBank registers{*this, "registers"};
    /// Brings to the controller all that is durable but still in the caches, before an export stops it.
    std::function<kit::Task(kit::Cursor&)> clean_caches = [](kit::Cursor&) { return kit::Task(); };

    bool is_unlocked() const { return live_->unlocked; }
    bool is_busy() const { return live_->status == FSENCR_BUSY; }
    /// A chip that has exported its secret may serve again once it has another. Only through kit::Power.
    void return_to_service();

private:
    struct Request {
        std::uint64_t command, handle, page, pages;
        std::array<std::uint64_t, 2> key;
    };
    struct Volatile {
        Request request{};
        std::array<std::uint64_t, FSENCR_PARCEL_SIZE / sizeof(std::uint64_t)> parcel{};
        std::uint64_t status = FSENCR_DONE;
        bool unlocked = false;
        unsigned tries_left = FSENCR_TRIES;
    };
    struct Kept {
        crypto::Key verifier; ///< Of the administrator's credential
        std::uint32_t enrolled, exported;
    };

    void power_on() override;
    void begin(const kit::RegisterWrite& write);
    kit::Task execute(Request request, kit::Cursor at);
    kit::Task change_key(const Request& request, fsencr_status& status, kit::Cursor& at);
    kit::Task rebind(const Request& request, fsencr_status& status, kit::Cursor& at);
    kit::Task export_keys(crypto::Key credential, fsencr_status& status, kit::Cursor& at);
    kit::Task import_keys(crypto::Key credential, fsencr_status& status, kit::Cursor& at);
    /// Each failure uses up a try.
    fsencr_status authenticate(const crypto::Key& credential);

    Kept kept() const;

    Controller& controller_;
    kit::Medium kept_{*this, "administrator", {1, sizeof(Kept)}, kit::Trust::on_chip};
    kit::Powered<Volatile> live_{power()};
};

} // namespace coffer::memory
