#pragma once

#include "models/kit/scheduler.hpp"

namespace coffer::kit {

/// Shows the rest of a scope as an activity, by a cursor's time and in its flow.
class Span {
public:
    template <typename... Details>
    Span(const Probe& probe, const Cursor& at, std::string_view what, Details... details) {
        if (probe) [[unlikely]] {
            probe_ = &probe;
            at_ = &at;
            ticket_ = probe.begin(at.now(), at.flow(), what, details...);
        }
    }
    Span(const Span&) = delete;
    Span& operator=(const Span&) = delete;
    ~Span() {
        if (probe_ != nullptr) [[unlikely]]
            probe_->end(ticket_, at_->now());
    }

private:
    const Probe* probe_ = nullptr;
    const Cursor* at_ = nullptr;
    Ticket ticket_ = 0;
};

} // namespace coffer::kit
