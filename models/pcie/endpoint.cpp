#include "models/pcie/endpoint.hpp"

#include "firmware/abi/pci.h"

#include <bit>

namespace coffer::pcie {
namespace {

constexpr std::size_t accesses_at_once = 32;

// The list of capabilities.
constexpr std::uint64_t power_at = 0x40, msix_at = 0x50, express_at = 0x60;

constexpr std::uint64_t capability(pci_capability id, std::uint64_t next) {
    return id | next << 8;
}

} // namespace

template <typename Store>
auto Endpoint::then_update(Store store) {
    return [this, store](const kit::RegisterWrite& write) {
        store(write);
        update();
    };
}

Endpoint::Endpoint(const sc_core::sc_module_name& name, kit::Context& context, const LinkStatus& link,
                   Identity identity, std::function<void()> reset_owner)
    : Device(name, context), mmio_(*this, "mmio", accesses_at_once,
                                   {.serve = kit::method<&Endpoint::serve>(this),
                                    .debug = [this](auto& payload) { return claim(payload) && bar.debug(payload); }}),
      link_(link), reset_owner_(std::move(reset_owner)), link_lost_([this](bool lost) {
          if (lost)
              reset();
      }),
      live_(power(), {std::vector<Vector>(identity.vectors)}) {
    link.lost->bind(link_lost_);
    declare_header(identity);
    declare_power();
    declare_express(link);
    declare_msix(identity.vectors);
}

void Endpoint::declare_header(Identity identity) {
    constexpr std::uint64_t commands =
        PCI_COMMAND_MEMORY | PCI_COMMAND_MASTER | PCI_COMMAND_ERROR_REPORTS | PCI_COMMAND_INTX_DISABLE;
    config_.declare({
        kit::constant("vendor", PCI_VENDOR, 2, PCI_VENDOR_COFFER)
            .described("Vendor ID. PCI-SIG has not assigned it, so no driver applies quirks."),
        kit::constant("device", PCI_DEVICE, 2, identity.device).described("Device ID"),
        {.name = "command",
         .offset = PCI_COMMAND,
         .width = 2,
         .read = kit::value_of(live_->command),
         .write = then_update(kit::store_in(live_->command, commands)),
         .help = "Enables the function's accesses and its interrupt pin",
         .fields = {{"memory", PCI_COMMAND_MEMORY, "Lets the function answer at `bar0`"},
                    {"master", PCI_COMMAND_MASTER,
                     "Lets the function read and write the host's memory, and send MSI-X messages"},
                    {"parity", kit::bits(6, 6), "Parity error response; stored, and has no effect"},
                    {"serr", kit::bits(8, 8), "SERR# enable; stored, and has no effect"},
                    {"intx_disable", PCI_COMMAND_INTX_DISABLE, "Holds the interrupt pin low"}}},
        {.name = "status",
         .offset = PCI_STATUS,
         .width = 2,
         .read =
             [this](unsigned) {
                 return PCI_STATUS_CAPABILITIES | (live_->pin && !uses_msix() ? PCI_STATUS_INTERRUPT : 0);
             },
         .help = "Status of the function",
         .fields = {{"interrupt", PCI_STATUS_INTERRUPT,
                     "An interrupt is pending for the pin, whatever `command.intx_disable` says"},
                    {"capabilities", PCI_STATUS_CAPABILITIES, "Always 1: the function has a list of capabilities"}}},
        kit::constant("class", PCI_CLASS, 4, identity.class_code << 8)
            .described("Class code and revision of the function",
                       {{"revision", kit::bits(7, 0), "Revision ID"},
                        {"code", kit::bits(31, 8), "0x010802: an NVMe controller"}}),
        kit::variable("cache_line", PCI_CACHE_LINE, live_->cache_line)
            .described("Cache line size; stored, and has no effect"),
        {.name = "bar0",
         .offset = PCI_BAR0,
         .width = 8,
         .read = [this](unsigned) { return live_->base | PCI_BAR_64_BIT; },
         .write = kit::store_in(live_->base, ~(bar_size - 1)),
         .help = "Where the controller's 16 KiB of registers lie",
         .fields = {{"flags", PCI_BAR_FLAGS, "Always 4: memory, 64 bits, not prefetchable"},
                    {"base", ~(bar_size - 1), "The base address of the controller's registers"}}},
        kit::constant("subsystem", PCI_SUBSYSTEM, 4, identity.device << 16 | PCI_VENDOR_COFFER)
            .described("Subsystem vendor ID and subsystem ID, which repeat `vendor` and `device`"),
        kit::constant("capabilities", PCI_CAPABILITIES, 1, power_at).described("The offset of the first capability"),
        kit::variable("interrupt_line", PCI_INTERRUPT_LINE, live_->interrupt_line)
            .described("Interrupt line; stored for software's own use"),
        kit::constant("interrupt_pin", PCI_INTERRUPT_PIN, 1, 1).described("Always 1: the function uses the pin INTA"),
    });
}

void Endpoint::declare_power() {
    constexpr std::uint64_t version = 3, no_soft_reset = 1 << 3;
    config_.declare({
        kit::constant("power", power_at, 4, capability(PCI_CAP_POWER, msix_at) | version << 16)
            .described("The power management capability, version 3, and the offset of the next capability"),
        {.name = "power_control",
         .offset = power_at + PCI_POWER_CONTROL,
         .width = 2,
         .read = [this](unsigned) { return live_->power_state | no_soft_reset; },
         .write = then_update([this](const kit::RegisterWrite& write) {
             const std::uint16_t state = write.value & PCI_POWER_STATE;
             if (state == PCI_POWER_D0 || state == PCI_POWER_D3_HOT) // 7.5.2.2: an unsupported state is discarded.
                 live_->power_state = state;
         }),
         .help = "Power management control and status",
         .fields = {{"state", PCI_POWER_STATE,
                     "0: D0; 3: D3hot, in which only configuration space answers. Other values are ignored."},
                    {"no_soft_reset", no_soft_reset, "Always 1: D3hot loses nothing"}}},
    });
}

void Endpoint::declare_express(const LinkStatus& link) {
    constexpr std::uint64_t version = 2, role_based_errors = 1 << 15, device_controls = 0x78ff, link_controls = 0x00cb;
    const std::uint64_t speed_and_width = link.generation | link.lanes << 4;
    const std::uint64_t payload_code = std::countr_zero(link.max_payload.count / 128);
    config_.declare({
        kit::constant("express", express_at, 4, capability(PCI_CAP_EXPRESS, 0) | version << 16)
            .described("The PCI Express capability, version 2, which ends the list of capabilities"),
        kit::constant("device_capabilities", express_at + PCI_EXPRESS_DEVICE_CAPABILITIES, 4,
                      payload_code | role_based_errors | PCI_EXPRESS_CAN_RESET_FUNCTION)
            .described(
                "PCI Express capabilities of the function",
                {{"max_payload", kit::bits(2, 0), "`pcie.link.max_payload` is 128 bytes times two to this power"},
                 {"role_based_errors", role_based_errors, "Always 1: the function has role-based error reporting"},
                 {"flr", PCI_EXPRESS_CAN_RESET_FUNCTION, "Always 1: the function has a function level reset"}}),
        {.name = "device_control",
         .offset = express_at + PCI_EXPRESS_DEVICE_CONTROL,
         .width = 2,
         .read = kit::value_of(live_->device_control),
         .write =
             [this](const kit::RegisterWrite& write) {
                 live_->device_control = write.value & device_controls;
                 if (write.value & PCI_EXPRESS_RESET_FUNCTION)
                     reset();
             },
         .help = "Device control. The sizes of packets come from the `pcie.link` parameters instead.",
         .fields =
             {{"options", kit::bits(7, 0),
               "Error reporting, relaxed ordering and payload size; stored, and have no effect"},
              {"requests", kit::bits(14, 11), "No snoop, and the size of read requests; stored, and have no effect"},
              {"flr", PCI_EXPRESS_RESET_FUNCTION, "Write 1 to reset the configuration space and the controller"}}},
        kit::constant("link_capabilities", express_at + PCI_EXPRESS_LINK_CAPABILITIES, 4, speed_and_width)
            .described("The link's highest speed and width",
                       {{"speed", kit::bits(3, 0), "The link's generation, `pcie.link.generation`"},
                        {"width", kit::bits(9, 4), "The link's width, `pcie.link.lanes`"}}),
        kit::variable("link_control", express_at + PCI_EXPRESS_LINK_CONTROL, live_->link_control, link_controls)
            .described("Link control. Bits 0, 1, 3, 6 and 7 are stored, and have no effect."),
        kit::constant("link_status", express_at + PCI_EXPRESS_LINK_STATUS, 2, speed_and_width)
            .described("The link's current speed and width, which always equal `link_capabilities`"),
        // NVMe 1.4, 2.5.8: a controller must be able to disable the completion timeout.
        kit::constant("device_capabilities_2", express_at + PCI_EXPRESS_DEVICE_CAPABILITIES_2, 4,
                      PCI_EXPRESS_TIMEOUT_DISABLE)
            .described(
                "The function's capabilities for completion timeouts",
                {{"timeout_ranges", kit::bits(3, 0), "Always 0: the completion timeout cannot be programmed"},
                 {"timeout_disable", PCI_EXPRESS_TIMEOUT_DISABLE, "Always 1: the completion timeout can be disabled"}}),
        kit::variable("device_control_2", express_at + PCI_EXPRESS_DEVICE_CONTROL_2, live_->device_control_2,
                      PCI_EXPRESS_TIMEOUT_DISABLE)
            .described("The function's control of completion timeouts",
                       {{"timeout_disable", PCI_EXPRESS_TIMEOUT_DISABLE,
                         "Disables the completion timeout; no effect, as no read by the function goes unanswered"}}),
        kit::constant("link_speeds", express_at + PCI_EXPRESS_LINK_SPEEDS, 4, (2 << link.generation) - 2)
            .described("From bit 1, a bit for each generation that the link supports"),
        kit::constant("link_control_2", express_at + PCI_EXPRESS_LINK_CONTROL_2, 2, link.generation)
            .described("The link's target speed, which is always `pcie.link.generation`"),
    });
}

void Endpoint::declare_msix(unsigned vectors) {
    config_.declare({
        kit::constant("msix", msix_at, 2, capability(PCI_CAP_MSIX, express_at))
            .described("The MSI-X capability, and the offset of the next capability"),
        {.name = "msix_control",
         .offset = msix_at + PCI_MSIX_CONTROL,
         .width = 2,
         .read = [this, vectors](unsigned) { return live_->msix_control | (vectors - 1); },
         .write = then_update(kit::store_in(live_->msix_control, PCI_MSIX_ENABLE | PCI_MSIX_MASK_ALL)),
         .help = "MSI-X control, for all the vectors",
         .fields = {{"size", kit::bits(10, 0), "The number of MSI-X vectors, less one; read-only"},
                    {"mask", PCI_MSIX_MASK_ALL, "Holds all MSI-X messages back"},
                    {"enable", PCI_MSIX_ENABLE, "Interrupts by MSI-X messages in place of the pin"}}},
        kit::constant("msix_table", msix_at + PCI_MSIX_TABLE, 4, msix_table)
            .described("The offset in `bar0` of the MSI-X table"),
        kit::constant("msix_pending", msix_at + PCI_MSIX_PENDING, 4, msix_pending)
            .described("The offset in `bar0` of the MSI-X pending bits"),
    });
    const auto field = [&]<typename T>(std::string_view name, std::uint64_t offset, unsigned width, T Vector::*member,
                                       std::uint64_t mask) {
        return kit::Register{.name = name,
                             .offset = msix_table + offset,
                             .width = width,
                             .count = vectors,
                             .stride = PCI_MSIX_ENTRY_SIZE,
                             .read = [this, member](unsigned vector) { return live_->vectors[vector].*member; },
                             .write = then_update([this, member, mask](const kit::RegisterWrite& write) {
                                 live_->vectors[write.index].*member = static_cast<T>(write.value & mask);
                             })};
    };
    bar.declare({
        field("message_address", PCI_MSIX_ENTRY_ADDRESS, 8, &Vector::address, ~3ULL)
            .described("For each MSI-X vector: where its message is written; a multiple of 4"),
        field("message_data", PCI_MSIX_ENTRY_DATA, 4, &Vector::data, ~0ULL)
            .described("For each MSI-X vector: the data of its message"),
        field("vector_control", PCI_MSIX_ENTRY_MASK, 4, &Vector::masked, 1)
            .described("For each MSI-X vector: its mask", {{"masked", 1, "Holds the vector's message back"}}),
        kit::read_only("pending", msix_pending, live_->pending)
            .described("A bit for each MSI-X vector whose message is held back"),
    });
}

void Endpoint::reset() {
    live_.reset();
    update();
    reset_owner_();
}

/// 5.3.1.4: in D3hot a function answers only configuration requests.
bool Endpoint::may(std::uint16_t enable) const {
    return (live_->command & enable) && live_->power_state == PCI_POWER_D0;
}

bool Endpoint::claim(kit::Payload& payload) const {
    payload.set_address(payload.get_address() - live_->base);
    return kit::accept_within(payload, may(PCI_COMMAND_MEMORY) ? bar_size : 0);
}

kit::Task Endpoint::serve(kit::Payload& payload, kit::Cursor& at) {
    if (!claim(payload))
        return {};
    return before_read && payload.is_read() ? serve_prepared(payload, at) : bar.serve(payload, at);
}

kit::Task Endpoint::serve_prepared(kit::Payload& payload, kit::Cursor& at) {
    co_await before_read(payload.get_address(), at);
    co_await bar.serve(payload, at);
}

kit::Task Endpoint::master(kit::Payload& payload, kit::Cursor& at) {
    if (may(PCI_COMMAND_MASTER))
        return dma_.transport(payload, at);
    payload.set_response_status(tlm::TLM_GENERIC_ERROR_RESPONSE);
    return {};
}

bool Endpoint::uses_msix() const {
    return live_->msix_control & PCI_MSIX_ENABLE;
}

void Endpoint::set_causes(std::uint64_t vectors, bool pin_masked) {
    live_->pin = vectors != 0 && !pin_masked;
    live_->pending &= vectors;
    update();
}

void Endpoint::signal(unsigned vector) {
    if (!uses_msix())
        return;
    live_->pending |= 1ULL << vector;
    update();
}

void Endpoint::update() {
    interrupt_.set(live_->pin && !uses_msix() && !(live_->command & PCI_COMMAND_INTX_DISABLE) &&
                   live_->power_state == PCI_POWER_D0);
    if (live_->msix_control != PCI_MSIX_ENABLE || !may(PCI_COMMAND_MASTER))
        return;
    for (std::uint64_t rest = live_->pending; rest != 0; rest &= rest - 1) {
        const std::size_t index = std::countr_zero(rest);
        if (index < live_->vectors.size() && (live_->pending >> index & 1) && !live_->vectors[index].masked) {
            live_->pending &= ~(1ULL << index);
            spawn(send_message(live_->vectors[index]));
        }
    }
}

kit::Task Endpoint::send_message(Vector vector) {
    kit::Cursor at = cursor();
    const auto message = kit::Transaction::write(vector.address, bytes_of(vector.data));
    InterruptMessage mark;
    const kit::Attachment attached(*message, mark);
    co_await master(*message, at);
}

} // namespace coffer::pcie
