#include "models/kit/payload.hpp"

#include <deque>
#include <vector>

namespace coffer::kit {
namespace {

class Pool : public tlm::tlm_mm_interface {
public:
    Payload* take() {
        if (free_.empty())
            return &all_.emplace_back(this);
        Payload* payload = free_.back();
        free_.pop_back();
        return payload;
    }

    void free(Payload* payload) override {
        payload->reset();
        free_.push_back(payload);
    }

private:
    std::deque<Payload> all_;
    std::vector<Payload*> free_;
};

Pool pool;

} // namespace

Transaction::Transaction(tlm::tlm_command command, std::uint64_t address, ByteSpan data) : payload_(pool.take()) {
    payload_->acquire();
    payload_->set_command(command);
    payload_->set_address(address);
    payload_->set_data_ptr(data.data());
    payload_->set_data_length(static_cast<unsigned>(data.size()));
    payload_->set_streaming_width(static_cast<unsigned>(data.size()));
    payload_->set_dmi_allowed(false);
    payload_->set_response_status(tlm::TLM_INCOMPLETE_RESPONSE);
}

} // namespace coffer::kit
