#include "models/pcie/root_complex.hpp"

#include "firmware/abi/pci.h"

namespace coffer::pcie {
namespace {

void master_abort(kit::Payload& payload) {
    if (payload.is_read())
        std::ranges::fill(kit::data_of(payload), 0xff);
    payload.set_response_status(tlm::TLM_OK_RESPONSE);
}

} // namespace

RootComplex::RootComplex(const sc_core::sc_module_name& name, kit::Context& context) : Device(name, context) {
    config_.bind(link.config.in);
    mmio_.bind(link.mmio.in);
    bridge_.declare({
        kit::constant("vendor", PCI_VENDOR, 2, PCI_VENDOR_COFFER),
        kit::constant("class", PCI_CLASS, 4, PCI_CLASS_HOST_BRIDGE << 8),
    });
}

RootComplex::Addressee RootComplex::route(kit::Payload& payload) {
    const std::uint64_t offset = payload.get_address() % PCI_CONFIG_SIZE;
    const std::uint64_t function = payload.get_address() - offset;
    payload.set_address(offset);
    if (function == 0)
        return Addressee::bridge;
    return function == slot << PCI_ECAM_DEVICE_SHIFT ? Addressee::link : Addressee::nobody;
}

kit::Task RootComplex::configure(kit::Payload& payload, kit::Cursor& at) {
    const Addressee addressee = route(payload);
    if (addressee == Addressee::nobody) {
        master_abort(payload);
        return {};
    }
    return addressee == Addressee::bridge ? bridge_.serve(payload, at) : send(config_, payload, at);
}

bool RootComplex::debug_configuration(kit::Payload& payload) {
    const Addressee addressee = route(payload);
    return addressee == Addressee::bridge ? bridge_.debug(payload)
                                          : addressee == Addressee::link && config_.debug(payload);
}

kit::Task RootComplex::send(kit::InitiatorPort& port, kit::Payload& payload, kit::Cursor& at) {
    co_await port.transport(payload, at);
    if (!payload.is_response_ok())
        master_abort(payload);
}

} // namespace coffer::pcie
