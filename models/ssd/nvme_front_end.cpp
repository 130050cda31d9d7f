#include "models/ssd/nvme_front_end.hpp"

#include <bit>

namespace coffer::ssd {

NvmeFrontEnd::NvmeFrontEnd(const sc_core::sc_module_name& name, kit::Context& context, pcie::Link& link,
                           SystemControl& system, unsigned slots)
    : FrontEnd(name, context, link.status(), "firmware", slots), system_(system) {
    link.attach(endpoint.connector());
    registers.declare({
        {.name = "complete",
         .offset = SSD_FRONT_COMPLETE,
         .width = 8,
         .write = [this](const auto& write) { complete(std::bit_cast<ssd_completion>(write.value), write.time); },
         .help = "Posts a command's completion, and frees its slot. Write all of it at once.",
         .fields = {{"result", kit::bits(31, 0), "The completion's first word"},
                    {"status", kit::bits(46, 32), "NVMe's status field, without the phase"},
                    {"slot", kit::bits(63, 48),
                     "The command's slot. The write is ignored unless that slot holds a command."}}},
        {.name = "cc",
         .offset = SSD_FRONT_CC,
         .width = 4,
         .read = [this](unsigned) { return configuration(); },
         .help = "The controller configuration that the host wrote to its `cc`"},
        {.name = "csts",
         .offset = SSD_FRONT_CSTS,
         .width = 4,
         .read = [this](unsigned) { return status(); },
         .write = [this](const auto& write) { set_status(write.value); },
         .help = "What the host reads as `csts`. `rdy` can be set only once both admin queues exist."},
        {.name = "aqa",
         .offset = SSD_FRONT_AQA,
         .width = 4,
         .read = [this](unsigned) { return admin_sizes(); },
         .help = "The admin queues' sizes, which the host wrote to its `aqa`"},
        {.name = "asq",
         .offset = SSD_FRONT_ASQ,
         .width = 8,
         .read = [this](unsigned) { return admin_ring(false); },
         .help = "The admin submission queue's address, which the host wrote to its `asq`"},
        {.name = "acq",
         .offset = SSD_FRONT_ACQ,
         .width = 8,
         .read = [this](unsigned) { return admin_ring(true); },
         .help = "The admin completion queue's address, which the host wrote to its `acq`"},
        kit::variable("slots", SSD_FRONT_SLOTS, set_->slots_base)
            .described("The address of the slots of 64 bytes into which commands are fetched: `command_slots` of them"),
        kit::variable("queue_base", SSD_FRONT_QUEUE_BASE, set_->queue_base)
            .described("For the next `queue_setup`: the queue's address in the host's memory"),
        {.name = "queue_setup",
         .offset = SSD_FRONT_QUEUE_SETUP,
         .width = 8,
         .write =
             [this](const auto& write) { set_up_queue(set_->queue_base, std::bit_cast<ssd_queue_setup>(write.value)); },
         .help = "Creates or deletes a queue. Write all of it at once. While `cc.en` is 0, it only deletes.",
         .fields = {{"size", kit::bits(15, 0), "Entries in the queue; 0 deletes it"},
                    {"id", kit::bits(31, 16), "The queue's identifier, 0 to 16; 0 is the admin queue"},
                    {"target", kit::bits(47, 32),
                     "A submission queue's completion queue, or a completion queue's vector; 0 to 16"},
                    {"is_completion", kit::bits(55, 48), "1 for a completion queue, and 0 for a submission queue"},
                    {"interrupts", kit::bits(63, 56), "1 if the completion queue raises interrupts"}}},
        {.name = "busy",
         .offset = SSD_FRONT_BUSY,
         .width = 8,
         .count = SSD_QUEUE_PAIRS,
         .read = [this](unsigned queue) { return busy(queue); },
         .help =
             "For each submission queue: its commands that are in slots, or whose completions are crossing the link"},
    });
}

kit::TaskOf<bool> NvmeFrontEnd::store(unsigned slot, const nvme_command& command, kit::Cursor& at) {
    const auto write = kit::Transaction::write(set_->slots_base + slot * sizeof command, bytes_of(command));
    co_await bus.transport(*write, at);
    co_return write.ok();
}

} // namespace coffer::ssd
