#include "models/ssd/nvme_front_end.hpp"

#include <bit>

namespace coffer::ssd {

NvmeFrontEnd::NvmeFrontEnd(const sc_core::sc_module_name& name, kit::Context& context, pcie::Link& link,
                           SystemControl& system)
    : FrontEnd(name, context, link), system_(system) {
    link.attach(endpoint.connector());
    registers.declare({
        {.name = "complete",
         .offset = SSD_FRONT_COMPLETE,
         .width = 8,
         .write = [this](const auto& write) { complete(std::bit_cast<ssd_completion>(write.value), write.time); }},
        {.name = "cc", .offset = SSD_FRONT_CC, .width = 4, .read = [this](unsigned) { return configuration(); }},
        {.name = "csts",
         .offset = SSD_FRONT_CSTS,
         .width = 4,
         .read = [this](unsigned) { return status(); },
         .write = [this](const auto& write) { set_status(write.value); }},
        {.name = "aqa", .offset = SSD_FRONT_AQA, .width = 4, .read = [this](unsigned) { return admin_sizes(); }},
        {.name = "asq", .offset = SSD_FRONT_ASQ, .width = 8, .read = [this](unsigned) { return admin_ring(false); }},
        {.name = "acq", .offset = SSD_FRONT_ACQ, .width = 8, .read = [this](unsigned) { return admin_ring(true); }},
        kit::variable("slots", SSD_FRONT_SLOTS, set_->slots_base),
        kit::variable("queue_base", SSD_FRONT_QUEUE_BASE, set_->queue_base),
        {.name = "queue_setup",
         .offset = SSD_FRONT_QUEUE_SETUP,
         .width = 8,
         .write =
             [this](const auto& write) {
                 set_up_queue(set_->queue_base, std::bit_cast<ssd_queue_setup>(write.value));
             }},
        {.name = "busy",
         .offset = SSD_FRONT_BUSY,
         .width = 8,
         .count = SSD_QUEUE_PAIRS,
         .read = [this](unsigned queue) { return busy(queue); }},
    });
}

kit::Task NvmeFrontEnd::store(unsigned slot, const nvme_command& command, bool& ok, kit::Cursor& at) {
    const auto write = kit::Transaction::write(set_->slots_base + slot * sizeof command, bytes_of(command));
    co_await bus.transport(*write, at);
    ok = write.ok();
}

} // namespace coffer::ssd
