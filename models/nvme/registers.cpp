// The front end's registers. Its rings are in rings.cpp.
#include "firmware/abi/pci.h"
#include "models/nvme/front_end.hpp"

namespace coffer::nvme {

FrontEnd::FrontEnd(const sc_core::sc_module_name& name, kit::Context& context, pcie::Link& link)
    : Device(name, context),
      endpoint("endpoint", context, link, {.device = 1, .class_code = PCI_CLASS_NVME, .vectors = SSD_QUEUE_PAIRS},
               [this] { reset_function(); }),
      link_lost_([this](bool lost) {
          if (lost)
              noticed(SSD_NOTICE_LINK_LOST);
      }) {
    link.lost.bind(link_lost_);
    declare_host_registers();
}

void FrontEnd::declare_host_registers() {
    constexpr std::uint64_t longest_timeout = 0xff; // Recovery takes time in proportion to the capacity.
    constexpr std::uint64_t capabilities = (SSD_MAX_QUEUE_SIZE - 1) | 1ULL << NVME_CAP_CONTIGUOUS_SHIFT |
                                           longest_timeout << NVME_CAP_TIMEOUT_SHIFT | 1ULL << NVME_CAP_NVM_SET_SHIFT;
    const auto mask_register = [this](std::string_view name, std::uint64_t offset, bool sets) {
        return kit::Register{.name = name,
                             .offset = offset,
                             .width = 4,
                             .read = kit::value_of(live_->interrupt_mask),
                             .write = [this, sets](const kit::RegisterWrite& write) {
                                 std::uint32_t& mask = live_->interrupt_mask;
                                 mask = sets ? mask | write.value : mask & ~write.value;
                                 update_interrupts();
                             }};
    };
    endpoint.bar.declare({
        {.name = "doorbells",
         .offset = NVME_DOORBELLS,
         .width = 4,
         .count = (pcie::Endpoint::msix_table - NVME_DOORBELLS) / 4,
         .write = std::bind_front(&FrontEnd::ring_doorbell, this)},
        kit::constant("cap", NVME_CAP, 8, capabilities),
        kit::constant("vs", NVME_VS, 4, NVME_VERSION_1_4),
        mask_register("intms", NVME_INTMS, true),
        mask_register("intmc", NVME_INTMC, false),
        {.name = "cc",
         .offset = NVME_CC,
         .width = 4,
         .read = kit::value_of(live_->configuration),
         .write = std::bind_front(&FrontEnd::configure, this)},
        kit::read_only("csts", NVME_CSTS, live_->status),
        kit::variable("aqa", NVME_AQA, live_->admin_sizes, 0x0fff0fff),
        kit::variable("asq", NVME_ASQ, live_->admin_submissions, ~0xfffULL),
        kit::variable("acq", NVME_ACQ, live_->admin_completions, ~0xfffULL),
    });
}

void FrontEnd::configure(const kit::RegisterWrite& write) {
    constexpr std::uint32_t defined = 0x00fffff1;
    const bool disables = live_->configuration & ~write.value & NVME_CC_ENABLE;
    live_->configuration = write.value & defined;
    if (disables)
        reset_controller(write.time);
    spawn(notify(SSD_NOTICE_CONTROL, write.time));
}

/// A reset may overtake whatever enables the controller, which then must not appear ready without queues.
void FrontEnd::set_status(std::uint32_t value) {
    const bool may_be_ready =
        (live_->status & NVME_CSTS_READY) || (live_->submission[0].size > 0 && live_->completion[0].size > 0);
    live_->status = may_be_ready ? value : value & ~NVME_CSTS_READY;
}

/// 7.3.2: only a reset through CC spares the admin queue's registers.
void FrontEnd::reset_function() {
    live_->configuration = live_->admin_sizes = 0;
    live_->admin_submissions = live_->admin_completions = 0;
    reset_controller(kit::now());
}

void FrontEnd::reset_controller(Time time) {
    live_->interrupt_mask = 0;
    for (const std::uint8_t is_completion : {0, 1})
        for (std::uint16_t id = 0; id < SSD_QUEUE_PAIRS; ++id)
            set_up_queue(0, {.size = 0, .id = id, .target = 0, .is_completion = is_completion, .interrupts = 0});
    spawn(notify(SSD_NOTICE_RESET, time));
}

kit::Task FrontEnd::notify(std::uint32_t notices, Time time) {
    co_await cursor(time).sync();
    noticed(notices);
}

} // namespace coffer::nvme
