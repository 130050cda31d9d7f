// How the front end works the host's rings. Its registers are in nvme_registers.cpp.
#include "models/ssd/nvme_front_end.hpp"

namespace coffer::ssd {

void NvmeFrontEnd::set_up_queue(ssd_queue_setup setup) {
    if (setup.id >= SSD_QUEUE_PAIRS || setup.target >= SSD_QUEUE_PAIRS)
        return;
    // A reset may overtake the firmware, which must not bring a queue back after it.
    const std::uint32_t size = live_->configuration & NVME_CC_ENABLE ? setup.size : 0;
    const Ring ring{.base = live_->queue_base, .size = size, .generation = ++live_->generations};
    if (setup.is_completion) {
        for (const ssd_completion& dropped : live_->completion[setup.id].waiting)
            live_->slots[dropped.slot] = {};
        live_->completion[setup.id] = {ring, setup.target, setup.interrupts != 0};
        update_pin();
    } else if (size > 0) {
        live_->submission[setup.id] = {ring, 0, setup.target};
    } else {
        live_->submission[setup.id].size = 0; // What was fetched from it still completes.
    }
}

void NvmeFrontEnd::ring_doorbell(const kit::RegisterWrite& write) {
    const unsigned queue = write.index / 2;
    const bool is_completion = write.index % 2 == 1;
    const std::uint32_t value = write.value & 0xffff;
    Ring* ring = nullptr;
    if (queue < SSD_QUEUE_PAIRS)
        ring = is_completion ? static_cast<Ring*>(&live_->completion[queue]) : &live_->submission[queue];
    if (ring == nullptr || ring->size == 0)
        return spawn(notify(SSD_NOTICE_BAD_DOORBELL, write.time));

    // A head may not pass the tail, nor a tail go back or lap the head.
    const std::uint32_t filled = ring->distance(ring->head, ring->tail), asked = ring->distance(ring->head, value);
    if (value >= ring->size || (is_completion ? asked > filled : asked < filled))
        return spawn(notify(SSD_NOTICE_BAD_DOORBELL_VALUE, write.time));

    if (is_completion) {
        ring->head = value;
        update_pin();
        post_waiting(queue, write.time);
    } else {
        ring->tail = value;
        arbitrate(write.time);
    }
}

/// Round robin, a command at a time, for as long as there are slots.
void NvmeFrontEnd::arbitrate(Time time) {
    for (unsigned passed = 0, queue = live_->turn; passed++ < SSD_QUEUE_PAIRS;) {
        queue = queue + 1 == SSD_QUEUE_PAIRS ? 0 : queue + 1;
        const SubmissionQueue& ring = live_->submission[queue];
        if (ring.size == 0 || ring.to_fetch == ring.tail || (live_->status & NVME_CSTS_FATAL))
            continue;
        const auto first = live_->slots.begin() + (queue == 0 ? 0 : SSD_ADMIN_SLOTS);
        const auto last = queue == 0 ? first + SSD_ADMIN_SLOTS : live_->slots.end();
        const auto slot = std::ranges::find(first, last, Slot::State::free, &Slot::state);
        if (slot == last)
            continue;
        live_->turn = queue;
        passed = 0;
        spawn(fetch(queue, slot - live_->slots.begin(), time));
    }
}

kit::Task NvmeFrontEnd::fetch(unsigned queue, unsigned slot, Time time) {
    SubmissionQueue& ring = live_->submission[queue];
    const std::uint64_t generation = ring.generation;
    const std::uint32_t index = std::exchange(ring.to_fetch, ring.after(ring.to_fetch));
    live_->slots[slot] = {Slot::State::fetching, static_cast<std::uint16_t>(queue), 0,
                          live_->completion[ring.completion_queue].generation};

    kit::Cursor at = cursor(time);
    nvme_command command{};
    const auto read = kit::Transaction::read(ring.base + index * sizeof command, bytes_of(command));
    const auto write = kit::Transaction::write(live_->slots_base + slot * sizeof command, bytes_of(command));
    co_await endpoint.master(*read, at);
    if (read.ok())
        co_await bus.transport(*write, at);
    co_await at.yield();

    const bool wanted = ring.size > 0 && ring.generation == generation;
    if (wanted && write.ok()) {
        ring.head = ring.after(ring.head);
        live_->slots[slot].state = Slot::State::with_firmware;
        live_->slots[slot].command_id = command.id;
        ++commands;
        system_.post(SSD_EVENT_COMMAND, queue, slot);
    } else {
        live_->status |= wanted ? NVME_CSTS_FATAL : 0; // There is no command to report the error in.
        release(slot, at.now());
    }
}

void NvmeFrontEnd::complete(ssd_completion completion, Time time) {
    if (completion.slot >= SSD_COMMAND_SLOTS || live_->slots[completion.slot].state != Slot::State::with_firmware)
        return;
    Slot& slot = live_->slots[completion.slot];
    const unsigned queue = live_->submission[slot.queue].completion_queue;
    if (live_->completion[queue].size == 0 || live_->completion[queue].generation != slot.generation)
        return release(completion.slot, time);
    slot.state = Slot::State::completing;
    live_->completion[queue].waiting.push_back(completion);
    post_waiting(queue, time);
}

void NvmeFrontEnd::post_waiting(unsigned queue, Time time) {
    CompletionQueue& ring = live_->completion[queue];
    while (!ring.waiting.empty() && ring.after(ring.tail) != ring.head) {
        const ssd_completion next = ring.waiting.front();
        ring.waiting.erase(ring.waiting.begin());
        spawn(post(queue, next, time));
    }
}

kit::Task NvmeFrontEnd::post(unsigned queue, ssd_completion completion, Time time) {
    CompletionQueue& ring = live_->completion[queue];
    const Slot& slot = live_->slots[completion.slot];
    const std::uint64_t generation = ring.generation;
    const nvme_completion entry{.result = completion.result,
                                .sq_head = static_cast<std::uint16_t>(live_->submission[slot.queue].head),
                                .sq_id = slot.queue,
                                .id = slot.command_id,
                                .status = static_cast<std::uint16_t>(completion.status << 1 | ring.phase)};
    const auto write = kit::Transaction::write(ring.base + ring.tail * sizeof entry, bytes_of(entry));
    ring.tail = ring.after(ring.tail);
    ring.phase ^= ring.tail == 0;
    ++ring.in_flight;

    kit::Cursor at = cursor(time);
    co_await endpoint.master(*write, at);
    co_await at.yield();
    if (ring.generation == generation) {
        --ring.in_flight;
        live_->status |= write.ok() ? 0 : NVME_CSTS_FATAL;
        if (ring.interrupts)
            endpoint.signal(ring.vector);
        update_pin();
    }
    release(completion.slot, at.now());
}

void NvmeFrontEnd::release(unsigned slot, Time time) {
    live_->slots[slot] = {};
    arbitrate(time);
}

/// 7.5.1.1: the pin is high while an unmasked queue holds an entry that the host has not acknowledged.
void NvmeFrontEnd::update_pin() {
    endpoint.set_pin(!(live_->interrupt_mask & 1) && std::ranges::any_of(live_->completion, [](const auto& ring) {
        return ring.interrupts && ring.distance(ring.head, ring.tail) > ring.in_flight;
    }));
}

} // namespace coffer::ssd
