#include "models/kit/bus.hpp"

namespace coffer::kit {
namespace {

/// Where a target's address appears on the bus, held within its window.
std::uint64_t on_bus(const Bus::Window& window, std::uint64_t address) {
    return std::clamp(address, window.seen_as, window.seen_as + window.size - 1) - window.seen_as + window.base;
}

void require_apart(const char* bus, const std::vector<Bus::Window>& windows) {
    for (const Bus::Window& one : windows)
        for (const Bus::Window& other : windows)
            if (&one != &other && other.base - one.base < one.size)
                throw InputError("{}: the window '{}' at {:#x} lies within '{}'; `coffer describe` shows what is free",
                                 bus, other.name, other.base, one.name);
}

Task refuse(Payload& payload, Cursor& at) {
    co_await at.until(at.now());
    payload.set_response_status(tlm::TLM_ADDRESS_ERROR_RESPONSE);
}

} // namespace

BusPlan::Window& BusPlan::window(std::string_view name) {
    const auto found = std::ranges::find(windows, name, &Window::name);
    if (found == windows.end())
        throw InputError("this bus has no window '{}'; `coffer describe` shows them", name);
    return *found;
}

Bus::Bus(const sc_core::sc_module_name& name, Context& context,
         const std::vector<tlm::tlm_initiator_socket<64>*>& initiators, const std::vector<Window>& windows)
    : Device(name, context) {
    Plan plan{initiators, windows};
    context.arrange_bus(this->name(), plan);
    windows_ = plan.windows;
    require_apart(this->name(), windows_);

    const TargetPort::Behaviour behaviour{.serve = std::bind_front(&Bus::forward, this),
                                          .debug = std::bind_front(&Bus::forward_debug, this),
                                          .direct = std::bind_front(&Bus::forward_direct, this)};
    for (auto* initiator : plan.initiators)
        initiator->bind(inputs_.emplace_back(*this, fmt::format("input{}", inputs_.size()), depth, behaviour));
    for (const Window& window : windows_) {
        InitiatorPort& output = outputs_.emplace_back(*this, fmt::format("output{}", outputs_.size()));
        output.bind(*window.target);
        output.revoked = std::bind_front(&Bus::revoke, this, std::cref(window));
    }
    for (const Window& window : windows)
        if (window.target->get_base_port().bind_count() == 0)
            idle_.emplace_back(*this, fmt::format("idle{}", idle_.size())).bind(*window.target);
}

std::optional<std::size_t> Bus::decode(Payload& payload, std::uint64_t length) const {
    for (std::size_t index = 0; index < windows_.size(); ++index) {
        const Window& window = windows_[index];
        const std::uint64_t offset = payload.get_address() - window.base;
        if (offset < window.size && length <= window.size - offset) {
            payload.set_address(window.seen_as + offset);
            return index;
        }
    }
    return std::nullopt;
}

Task Bus::forward(Payload& payload, Cursor& at) {
    at.advance_to(at.now() + *latency);
    const auto index = decode(payload, payload.get_data_length());
    return index ? outputs_[*index].transport(payload, at) : refuse(payload, at);
}

bool Bus::forward_debug(Payload& payload) {
    const auto index = decode(payload, payload.get_data_length());
    return index && outputs_[*index].debug(payload);
}

bool Bus::forward_direct(Payload& payload, tlm::tlm_dmi& region) {
    const std::uint64_t address = payload.get_address();
    const auto index = decode(payload, 1); // Only the command and the address of such a request mean anything.
    if (!index) {
        region.set_start_address(address);
        region.set_end_address(address);
        return false;
    }
    const Window& window = windows_[*index];
    const bool granted = outputs_[*index]->get_direct_mem_ptr(payload, region);
    if (granted && region.get_start_address() < window.seen_as)
        region.set_dmi_ptr(region.get_dmi_ptr() + (window.seen_as - region.get_start_address()));
    region.set_start_address(on_bus(window, region.get_start_address()));
    region.set_end_address(on_bus(window, region.get_end_address()));
    return granted;
}

void Bus::revoke(const Window& window, std::uint64_t first, std::uint64_t last) {
    if (last < window.seen_as || first > window.seen_as + window.size - 1)
        return;
    for (TargetPort& input : inputs_)
        input->invalidate_direct_mem_ptr(on_bus(window, first), on_bus(window, last));
}

} // namespace coffer::kit
