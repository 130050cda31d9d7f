#pragma once

#include "firmware/abi/fsencr.h"
#include "models/kit/registers.hpp"
#include "models/nvdimm/erase_guard.hpp"
#include "models/schemes/fsencr/file_domain.hpp"

namespace coffer::fsencr {

/// The registers by which a kernel drives FsEncr (firmware/abi/fsencr.h), the administrator's lock in front of them,
/// and the export of the chip's keys. One command runs at a time.
class Control : public kit::Device, public nvdimm::EraseGuard {
public:
    Control(const sc_core::sc_module_name& name, FileDomain& domain);

    kit::RegisterBank registers{*this, "registers"};
    /// Brings to the controller all that is durable but still in the caches, before an export stops it.
    std::function<kit::Task(kit::Cursor&)> clean_caches = [](kit::Cursor&) { return kit::Task(); };
    /// For the bench's notes on a run: whether any software but the boot ROM has given a command, and a file's key.
    bool has_had_driver = false, has_had_key = false;

    bool allows_erase() const override { return live_->unlocked; }
    bool is_busy() const override { return live_->status == FSENCR_BUSY; }
    /// A chip that has exported its secret may serve again once it has another.
    void secret_replaced() override;
    /// For a scenario in which keys leak. None if there is no such key on the chip.
    std::optional<crypto::Key> key_on_chip(Handle handle) const { return domain_.table().key_on_chip(handle); }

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
    kit::TaskOf<fsencr_status> change_key(const Request& request, kit::Cursor& at);
    kit::TaskOf<fsencr_status> rebind(const Request& request, kit::Cursor& at);
    kit::TaskOf<bool> is_of_file(std::uint64_t page, kit::Cursor& at);
    kit::TaskOf<fsencr_status> export_keys(crypto::Key credential, kit::Cursor& at);
    kit::TaskOf<fsencr_status> import_keys(crypto::Key credential, kit::Cursor& at);
    /// Each failure uses up a try.
    fsencr_status authenticate(const crypto::Key& credential);

    Kept kept() const;

    FileDomain& domain_;
    memory::Controller& controller_;
    kit::Medium kept_{*this, "administrator", {1, sizeof(Kept)}, kit::Trust::on_chip};
    kit::Powered<Volatile> live_{power()};
};

} // namespace coffer::fsencr
