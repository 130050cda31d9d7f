#pragma once

#include "models/kit/device.hpp"
#include "models/kit/payload.hpp"

#include <map>

namespace coffer::kit {

/// Watches the calls through one socket for breaches of the TLM-2.0 base protocol (IEEE 1666-2011, 15.2): the order of
/// phases and the path of each, the two exclusion rules, timing annotation, and who may change which attribute.
class ProtocolChecker {
public:
    enum class Path { forward, backward };

    ProtocolChecker(const Device& owner, std::string socket);

    /// Makes one nb_transport call, checking what goes in and what comes back.
    template <typename Call>
    tlm::tlm_sync_enum watch(Path path, Payload& payload, tlm::tlm_phase& phase, sc_core::sc_time& delay, Call call) {
        if (!enabled_)
            return call();
        const tlm::tlm_phase sent = phase;
        const sc_core::sc_time annotated = delay;
        step(path, payload, phase, delay);
        const tlm::tlm_sync_enum status = call();
        returned(path, payload, status, phase == sent, delay == annotated, phase, delay);
        return status;
    }

private:
    struct Open {
        tlm::tlm_phase phase;
        Time time;
        tlm::tlm_command command;
        const unsigned char* data;
        unsigned length;
    };
    struct Volatile {
        std::map<const Payload*, Open> open;
        const Payload* requesting = nullptr;
        const Payload* responding = nullptr;
    };

    void step(Path path, const Payload& payload, const tlm::tlm_phase& phase, const sc_core::sc_time& delay);
    void begin(const Payload& payload, Time time);
    void returned(Path path, const Payload& payload, tlm::tlm_sync_enum status, bool same_phase, bool same_delay,
                  const tlm::tlm_phase& phase, const sc_core::sc_time& delay);
    void close(const Payload& payload);
    bool require(bool condition, std::string_view rule) const;

    Context& context_;
    std::string socket_;
    bool enabled_;
    Powered<Volatile> live_;
};

} // namespace coffer::kit
