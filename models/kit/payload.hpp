#pragma once

#include "models/kit/units.hpp"

#include <tlm>

namespace coffer::kit {

using Payload = tlm::tlm_generic_payload;

inline ByteSpan data_of(const Payload& payload) {
    return {payload.get_data_ptr(), payload.get_data_length()};
}

/// A payload from the pool, filled in as the base protocol asks. The data must outlive it.
class Transaction {
public:
    static Transaction read(std::uint64_t address, ByteSpan into) { return {tlm::TLM_READ_COMMAND, address, into}; }
    static Transaction write(std::uint64_t address, ByteView from) {
        // A target does not modify the data of a write.
        return {tlm::TLM_WRITE_COMMAND, address, {const_cast<std::uint8_t*>(from.data()), from.size()}};
    }

    Transaction(tlm::tlm_command command, std::uint64_t address, ByteSpan data);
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
