// The front end's registers. Its rings are in rings.cpp.
#include "firmware/abi/pci.h"
#include "models/nvme/front_end.hpp"

namespace coffer::nvme {

FrontEnd::FrontEnd(const sc_core::sc_module_name& name, kit::Context& context, const pcie::LinkStatus& link,
                   std::string_view behind, unsigned slots)
    : Device(name, context),
      endpoint("endpoint", context, link, {.device = 1, .class_code = PCI_CLASS_NVME, .vectors = SSD_QUEUE_PAIRS},
               [this] { reset_function(); }),
      behind_(*this, behind), link_lost_([this](bool lost) {
          if (lost)
              noticed(SSD_NOTICE_LINK_LOST);
      }),
      live_(power(), {std::vector<Slot>(slots)}) {
    link.lost->bind(link_lost_);
    declare_host_registers();
}

void FrontEnd::declare_host_registers() {
    constexpr std::uint64_t longest_timeout = 0xff; // Recovery takes time in proportion to the capacity.
    constexpr std::uint64_t capabilities = (SSD_MAX_QUEUE_SIZE - 1) | 1ULL << NVME_CAP_CONTIGUOUS_SHIFT |
                                           longest_timeout << NVME_CAP_TIMEOUT_SHIFT |
                                           1ULL << NVME_CAP_SUBSYSTEM_RESET_SHIFT | 1ULL << NVME_CAP_NVM_SET_SHIFT |
                                           1ULL << NVME_CAP_READY_WITH_MEDIA_SHIFT;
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
         .write = kit::method<&FrontEnd::ring_doorbell>(this),
         .help = "Doorbell 2q is submission queue q's tail, and 2q + 1 completion queue q's head, for q from 0 to 16",
         .fields = {{"entry", kit::bits(15, 0), "The queue's new tail or head"}}},
        kit::constant("cap", NVME_CAP, 8, capabilities)
            .described("Controller capabilities",
                       {{"mqes", kit::bits(15, 0), "The most entries in a queue, less one"},
                        {"cqr", 1ULL << NVME_CAP_CONTIGUOUS_SHIFT, "Always 1: queues must be contiguous"},
                        {"to", longest_timeout << NVME_CAP_TIMEOUT_SHIFT,
                         "The longest wait for `csts.rdy`, in units of 500 ms"},
                        {"dstrd", 0xfULL << NVME_CAP_STRIDE_SHIFT, "0: doorbells are 4 bytes apart"},
                        {"nssrs", 1ULL << NVME_CAP_SUBSYSTEM_RESET_SHIFT, "Always 1: the controller has `nssr`"},
                        {"nvm", 1ULL << NVME_CAP_NVM_SET_SHIFT, "Always 1: the controller has the NVM command set"},
                        {"mps", kit::bits(55, 48), "0: memory pages are 4 KiB"},
                        {"crwms", 1ULL << NVME_CAP_READY_WITH_MEDIA_SHIFT,
                         "Always 1: the flash is ready when the controller is"}}),
        kit::constant("vs", NVME_VS, 4, NVME_VERSION).described("Version: NVMe 2.0"),
        mask_register("intms", NVME_INTMS, true)
            .described("Reads the interrupt mask; writing ones sets its bits. Bit 0 masks the interrupt pin."),
        mask_register("intmc", NVME_INTMC, false).described("Reads the interrupt mask; writing ones clears its bits"),
        {.name = "cc",
         .offset = NVME_CC,
         .width = 4,
         .read = kit::value_of(live_->configuration),
         .write = kit::method<&FrontEnd::configure>(this),
         .help = "Controller configuration",
         .fields = {{"en", NVME_CC_ENABLE, "1 enables the controller; going to 0 resets it, and deletes all queues"},
                    {"css", NVME_CC_COMMAND_SET, "Must be 0: the NVM command set"},
                    {"mps", NVME_CC_PAGE_SIZE, "Must be 0: pages of 4 KiB"},
                    {"ams", NVME_CC_ARBITRATION, "Must be 0: round-robin arbitration"},
                    {"shn", NVME_CC_SHUTDOWN, "Any value but 0 asks the controller to shut down"},
                    {"iosqes", kit::bits(19, 16), "Write 6: commands of 64 bytes"},
                    {"iocqes", kit::bits(23, 20), "Write 4: completions of 16 bytes"}}},
        {.name = "csts",
         .offset = NVME_CSTS,
         .width = 4,
         .read =
             [this](unsigned) { return live_->status | (live_->subsystem_was_reset ? NVME_CSTS_SUBSYSTEM_RESET : 0); },
         .write =
             [this](const auto& write) { live_->subsystem_was_reset &= !(write.value & NVME_CSTS_SUBSYSTEM_RESET); },
         .help = "Controller status",
         .fields = {{"rdy", NVME_CSTS_READY, "The controller is ready, and acts on doorbells"},
                    {"cfs", NVME_CSTS_FATAL, "A fatal error: nothing is fetched until a reset"},
                    {"shst", NVME_CSTS_SHUTDOWN, "Shutdown status. 1: under way; 2: complete"},
                    {"nssro", NVME_CSTS_SUBSYSTEM_RESET, "The subsystem has been reset; writing 1 clears it"}}},
        {.name = "nssr",
         .offset = NVME_NSSR,
         .width = 4,
         .write = kit::method<&FrontEnd::reset_subsystem>(this),
         .help = "Writing 0x4e564d65 resets the NVM subsystem"},
        kit::constant("crto", NVME_CRTO, 4, longest_timeout)
            .described("The longest wait for `csts.rdy`, as in `cap.to`"),
        kit::variable("aqa", NVME_AQA, live_->admin_sizes, 0x0fff0fff)
            .described("The admin queues' sizes",
                       {{"asqs", kit::bits(11, 0), "Entries in the admin submission queue, less one"},
                        {"acqs", kit::bits(27, 16), "Entries in the admin completion queue, less one"}}),
        kit::variable("asq", NVME_ASQ, live_->admin_submissions, ~0xfffULL)
            .described("The address of the admin submission queue; a multiple of 4 KiB"),
        kit::variable("acq", NVME_ACQ, live_->admin_completions, ~0xfffULL)
            .described("The address of the admin completion queue; a multiple of 4 KiB"),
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

void FrontEnd::reset_subsystem(const kit::RegisterWrite& write) {
    if (write.value != NVME_NSSR_RESET)
        return;
    live_->subsystem_was_reset = true;
    reset_function();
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
