#pragma once

#include "models/kit/units.hpp"

#include <tlm>

#include <deque>
#include <utility>

namespace coffer::kit {

using Payload = tlm::tlm_generic_payload;

inline ByteSpan data_of(const Payload& payload) {
    return {payload.get_data_ptr(), payload.get_data_length()};
}

/// The memory manager of every Transaction's payload.
class PayloadPool final : tlm::tlm_mm_interface {
public:
    static Payload* take() { return unused != nullptr ? std::exchange(unused, unused->next) : make(); }

private:
    struct Entry : Payload {
        using Payload::Payload;
        Entry* next = nullptr;
    };

    static Payload* make();
    void free(Payload* payload) override;

    static inline Entry* unused = nullptr;
    std::deque<Entry> all_;
};

/// A payload from the pool, filled in as the base protocol asks. The data must outlive it.
class Transaction {
public:
    static Transaction read(std::uint64_t address, ByteSpan into) { return {tlm::TLM_READ_COMMAND, address, into}; }
    static Transaction write(std::uint64_t address, ByteView from) {
        // A target does not modify the data of a write.
        return {tlm::TLM_WRITE_COMMAND, address, {const_cast<std::uint8_t*>(from.data()), from.size()}};
    }

    Transaction(tlm::tlm_command command, std::uint64_t address, ByteSpan data) : payload_(PayloadPool::take()) {
        payload_->acquire();
        payload_->set_command(command);
        payload_->set_address(address);
        payload_->set_data_ptr(data.data());
        payload_->set_data_length(static_cast<unsigned>(data.size()));
        payload_->set_streaming_width(static_cast<unsigned>(data.size()));
        payload_->set_dmi_allowed(false);
        payload_->set_response_status(tlm::TLM_INCOMPLETE_RESPONSE);
    }
    Transaction(const Transaction&) = delete;
    Transaction& operator=(const Transaction&) = delete;
    ~Transaction() { payload_->release(); }

    Payload& operator*() const { return *payload_; }
    bool ok() const { return payload_->is_response_ok(); }

private:
    Payload* payload_;
};

/// The base of an extension that is a plain structure.
template <typename Derived>
struct Extension : tlm::tlm_extension<Derived> {
    tlm::tlm_extension_base* clone() const override { return new Derived(static_cast<const Derived&>(*this)); }
    void copy_from(const tlm::tlm_extension_base& other) override {
        static_cast<Derived&>(*this) = static_cast<const Derived&>(other);
    }
};

/// Keeps an extension on a payload for as long as it exists.
template <typename T>
class Attachment {
public:
    Attachment(Payload& payload, T& extension) : payload_(payload) { payload.set_extension(&extension); }
    Attachment(const Attachment&) = delete;
    Attachment& operator=(const Attachment&) = delete;
    ~Attachment() { payload_.clear_extension<T>(); }

private:
    Payload& payload_;
};

} // namespace coffer::kit
