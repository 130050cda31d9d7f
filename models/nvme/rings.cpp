// How the front end works the host's rings. Its registers are in registers.cpp.
#include "models/nvme/front_end.hpp"

namespace coffer::nvme {

void FrontEnd::set_up_queue(std::uint64_t base, ssd_queue_setup setup) {
    if (setup.id >= SSD_QUEUE_PAIRS || setup.target >= SSD_QUEUE_PAIRS)
        return;
    // A reset may overtake what is behind, which must not bring a queue back after it.
    const std::uint32_t size = live_->configuration & NVME_CC_ENABLE ? setup.size : 0;
    const Ring ring{.base = base, .size = size, .generation = ++live_->generations};
    if (size > 0)
        live_->pairs = std::max(live_->pairs, setup.id + 1U);
    if (setup.is_completion) {
        live_->completion[setup.id] = {ring, setup.target, setup.interrupts != 0};
        update_interrupts();
    } else if (size > 0) {
        live_->submission[setup.id] = {ring, 0, setup.target};
    } else {
        // 5.6: what was fetched from it still completes if there is room, and is otherwise aborted without an entry.
        SubmissionQueue& deleted = live_->submission[setup.id];
        deleted.size = 0;
        std::erase_if(live_->completion[deleted.completion_queue].waiting,
                      [&](const Completion& completion) { return completion.entry.sq_id == setup.id; });
    }
}

void FrontEnd::ring_doorbell(const kit::RegisterWrite& write) {
    if (!(live_->configuration & NVME_CC_ENABLE) || !(live_->status & NVME_CSTS_READY))
        return;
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
    if (value >= ring->size || (is_completion ? asked > filled : asked < filled)) {
        live_->submission[queue].halted |= !is_completion; // 4.1: no more commands are consumed from it.
        return spawn(notify(SSD_NOTICE_BAD_DOORBELL_VALUE, write.time));
    }

    if (is_completion) {
        ring->head = value;
        update_interrupts();
        post_waiting(queue, write.time);
    } else {
        if (context().tracing.numbers_flows)
            begin_flows(queue, value, write);
        ring->tail = value;
        arbitrate(write.time);
    }
}

/// The first command that a doorbell announces goes on in the doorbell's own flow.
void FrontEnd::begin_flows(unsigned queue, std::uint32_t tail, const kit::RegisterWrite& doorbell) {
    SubmissionQueue& ring = live_->submission[queue];
    ring.flows.resize(ring.size);
    for (std::uint32_t entry = ring.tail; entry != tail; entry = ring.after(entry)) {
        ring.flows[entry] = entry == ring.tail && doorbell.flow != 0 ? doorbell.flow : new_flow();
        rings_.mark(doorbell.time, ring.flows[entry], "doorbell", kit::decimal("queue", queue),
                    kit::decimal("entry", entry));
    }
}

/// Round robin, a command at a time, for as long as there are slots.
void FrontEnd::arbitrate(Time time) {
    for (unsigned passed = 0, queue = live_->turn; passed++ < live_->pairs;) {
        queue = queue + 1 == live_->pairs ? 0 : queue + 1;
        const SubmissionQueue& ring = live_->submission[queue];
        if (ring.size == 0 || ring.to_fetch == ring.tail || ring.halted || (live_->status & NVME_CSTS_FATAL) ||
            !live_->completion[ring.completion_queue].waiting.empty())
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

kit::Task FrontEnd::fetch(unsigned queue, unsigned slot, Time time) {
    SubmissionQueue& ring = live_->submission[queue];
    const std::uint64_t generation = ring.generation;
    const std::uint32_t index = std::exchange(ring.to_fetch, ring.after(ring.to_fetch));
    live_->slots[slot] = {Slot::State::fetching, static_cast<std::uint16_t>(queue), 0,
                          live_->completion[ring.completion_queue].generation};
    ++live_->busy[queue];

    kit::Cursor at = cursor(time, index < ring.flows.size() ? ring.flows[index] : 0);
    const kit::Span span(rings_, at, "fetch", kit::decimal("queue", queue), kit::decimal("slot", slot));
    nvme_command command{};
    const auto read = kit::Transaction::read(ring.base + index * sizeof command, bytes_of(command));
    co_await endpoint.master(*read, at);
    bool ok = read.ok();
    if (ok)
        ok = co_await store(slot, command, at);
    co_await at.yield();

    const bool wanted = ring.size > 0 && ring.generation == generation;
    if (wanted && ok) {
        ring.head = ring.after(ring.head);
        live_->slots[slot].state = Slot::State::handed_on;
        live_->slots[slot].command_id = command.id;
        live_->slots[slot].fault = fault_for(queue, command);
        live_->slots[slot].flow = at.flow();
        if (behind_)
            show_arrival(live_->slots[slot], command, at.now());
        ++commands;
        if (live_->slots[slot].fault.carried_out)
            arrived(queue, slot);
        else
            complete({.result = 0, .status = NVME_SUCCESS, .slot = static_cast<std::uint16_t>(slot)}, at.now());
    } else {
        live_->status |= wanted ? NVME_CSTS_FATAL : 0; // There is no command to report the error in.
        release(slot, at.now());
    }
}

/// Of a command's words, only those that are known to be a place on the drive are shown.
void FrontEnd::show_arrival(Slot& slot, const nvme_command& command, Time time) const {
    const kit::Detail queue = kit::decimal("queue", slot.queue), id = kit::decimal("id", command.id);
    if (slot.queue != 0 && (command.opcode == NVME_READ || command.opcode == NVME_WRITE))
        slot.ticket = behind_.begin(time, slot.flow, command.opcode == NVME_READ ? "read" : "write", queue, id,
                                    kit::decimal("nsid", command.nsid), kit::decimal("lba", nvme_first_block(&command)),
                                    kit::decimal("blocks", nvme_block_count(&command)));
    else
        slot.ticket = behind_.begin(time, slot.flow, slot.queue == 0 ? "admin command" : "I/O command", queue, id,
                                    kit::hex("opcode", command.opcode));
}

CompletionFault::Effect FrontEnd::fault_for(unsigned queue, const nvme_command& command) {
    for (CompletionFault& fault : faults)
        if (fault.strikes(queue, command))
            return fault.effect;
    return {};
}

void FrontEnd::complete(ssd_completion completion, Time time) {
    if (completion.slot >= live_->slots.size() || live_->slots[completion.slot].state != Slot::State::handed_on)
        return;
    const Slot& slot = live_->slots[completion.slot];
    const std::uint16_t status = slot.fault.status != NVME_SUCCESS ? slot.fault.status : completion.status;
    const nvme_completion entry{.result = completion.result,
                                .sq_id = slot.queue,
                                .id = slot.command_id,
                                .status = static_cast<std::uint16_t>(status << 1)};
    behind_.end(slot.ticket, time, kit::hex("status", completion.status));
    if (slot.fault.delay > Time{})
        spawn(deliver_late({entry, slot.flow}, slot.generation, time + slot.fault.delay));
    else if (!slot.fault.lost)
        deliver({entry, slot.flow}, slot.generation, time);
    release(completion.slot, time);
}

void FrontEnd::deliver(Completion completion, std::uint64_t generation, Time time) {
    const SubmissionQueue& source = live_->submission[completion.entry.sq_id];
    CompletionQueue& ring = live_->completion[source.completion_queue];
    const bool wanted = ring.size > 0 && ring.generation == generation;
    if (wanted && !ring.is_full())
        spawn(post(source.completion_queue, completion, time));
    else if (wanted && source.size > 0)
        ring.waiting.push_back(completion); // 4.1: it gives up its slot, for a full queue must not hold up the others.
}

/// It holds no slot meanwhile, so a reset need not wait for it. It goes with its submission queue.
kit::Task FrontEnd::deliver_late(Completion completion, std::uint64_t generation, Time time) {
    const SubmissionQueue& source = live_->submission[completion.entry.sq_id];
    const std::uint64_t source_generation = source.generation;
    co_await cursor(time).sync();
    if (source.size > 0 && source.generation == source_generation)
        deliver(completion, generation, time);
}

void FrontEnd::post_waiting(unsigned queue, Time time) {
    CompletionQueue& ring = live_->completion[queue];
    if (ring.waiting.empty())
        return;
    while (!ring.waiting.empty() && !ring.is_full()) {
        const Completion next = ring.waiting.front();
        ring.waiting.erase(ring.waiting.begin());
        spawn(post(queue, next, time));
    }
    arbitrate(time);
}

kit::Task FrontEnd::post(unsigned queue, Completion completion, Time time) {
    nvme_completion& entry = completion.entry;
    CompletionQueue& ring = live_->completion[queue];
    const std::uint64_t generation = ring.generation;
    entry.sq_head = static_cast<std::uint16_t>(live_->submission[entry.sq_id].head);
    entry.status |= ring.phase;
    const auto write = kit::Transaction::write(ring.base + ring.tail * sizeof entry, bytes_of(entry));
    ring.tail = ring.after(ring.tail);
    ring.phase ^= ring.tail == 0;
    ++ring.in_flight;
    ++live_->busy[entry.sq_id];

    kit::Cursor at = cursor(time, completion.flow);
    const kit::Span span(rings_, at, "completion", kit::decimal("queue", queue), kit::hex("status", entry.status >> 1));
    co_await endpoint.master(*write, at);
    co_await at.yield();
    --live_->busy[entry.sq_id];
    if (ring.generation != generation)
        co_return;
    --ring.in_flight;
    live_->status |= write.ok() ? 0 : NVME_CSTS_FATAL;
    update_interrupts();
    if (!ring.interrupts)
        co_return;
    rings_.mark(at.now(), at.flow(), "interrupt", kit::decimal("vector", ring.vector));
    endpoint.signal(ring.vector);
}

void FrontEnd::release(unsigned slot, Time time) {
    --live_->busy[live_->slots[slot].queue];
    live_->slots[slot] = {};
    arbitrate(time);
}

/// 7.5.1.1: the cause of an interrupt is an entry that the host has not acknowledged.
void FrontEnd::update_interrupts() {
    std::uint64_t causes = 0;
    for (const CompletionQueue& ring : std::span(live_->completion).first(live_->pairs))
        if (ring.interrupts && ring.distance(ring.head, ring.tail) > ring.in_flight)
            causes |= 1ULL << ring.vector;
    endpoint.set_causes(causes, live_->interrupt_mask & 1);
}

} // namespace coffer::nvme
