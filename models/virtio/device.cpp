#include "models/virtio/device.hpp"

#define VIRTIO_RING_NO_LEGACY
#include <linux/virtio_config.h>
#include <linux/virtio_mmio.h>
#include <linux/virtio_ring.h>

namespace coffer::virtio {
namespace {

constexpr Bytes longest_request = 16_MiB, burst = 4_KiB;

} // namespace

Device::Device(const sc_core::sc_module_name& name, kit::Context& context, Identity identity)
    : kit::Device(name, context), identity_(identity), live_(power(), {{std::vector<Queue>(identity.queues)}}) {
    constexpr std::uint32_t virt = 0x74726976, modern = 2, version_1 = 1 << (VIRTIO_F_VERSION_1 - 32);
    Settings& settings = live_->settings;
    registers.declare({
        kit::constant("magic", VIRTIO_MMIO_MAGIC_VALUE, 4, virt).described("The letters `virt`"),
        kit::constant("version", VIRTIO_MMIO_VERSION, 4, modern).described("2: the transport of Virtio 1.0 and later"),
        kit::constant("device_id", VIRTIO_MMIO_DEVICE_ID, 4, identity.type).described("The type of the Virtio device"),
        {.name = "device_features",
         .offset = VIRTIO_MMIO_DEVICE_FEATURES,
         .width = 4,
         .read =
             [&settings, identity](unsigned) {
                 return settings.features_word == 0 ? identity.features : settings.features_word == 1 ? version_1 : 0;
             },
         .help = "32 of the bits of the features that the device offers. It does not ask which the driver takes."},
        kit::variable("device_features_sel", VIRTIO_MMIO_DEVICE_FEATURES_SEL, settings.features_word)
            .described("Which word of the features `device_features` shows"),
        kit::read_only("interrupt_status", VIRTIO_MMIO_INTERRUPT_STATUS, settings.causes)
            .described("Why the device interrupts", {{"used", VIRTIO_MMIO_INT_VRING, "It has answered a request"},
                                                     {"configuration", VIRTIO_MMIO_INT_CONFIG, "It needs a reset"}}),
        {.name = "interrupt_ack",
         .offset = VIRTIO_MMIO_INTERRUPT_ACK,
         .width = 4,
         .write = [this](const auto& write) { set_causes(live_->settings.causes & ~write.value); },
         .help = "Writing ones clears those bits of `interrupt_status`"},
        {.name = "status",
         .offset = VIRTIO_MMIO_STATUS,
         .width = 4,
         .read = kit::value_of(settings.status),
         .write = [this](const auto& write) { set_status(write.value); },
         .help = "How far the driver has come. Writing 0 resets the device.",
         .fields = {{"driver_ok", VIRTIO_CONFIG_S_DRIVER_OK, "The driver is ready"},
                    {"needs_reset", VIRTIO_CONFIG_S_NEEDS_RESET, "A queue was malformed, or a DMA access failed"}}},
        kit::constant("shm_len", VIRTIO_MMIO_SHM_LEN_LOW, 8, ~0ULL).described("All ones: there is no shared memory"),
    });
    declare_queue_registers();
}

void Device::declare_queue_registers() {
    const auto selected = [this] {
        Settings& settings = live_->settings;
        return settings.selected < settings.queues.size() ? &settings.queues[settings.selected] : nullptr;
    };
    const auto field = [&]<typename T>(std::string_view name, std::uint64_t offset, T Queue::*member) {
        return kit::Register{.name = name,
                             .offset = offset,
                             .width = std::max<unsigned>(sizeof(T), 4),
                             .read = [=](unsigned) { return selected() != nullptr ? selected()->*member : T{}; },
                             .write =
                                 [=](const kit::RegisterWrite& write) {
                                     if (selected() != nullptr)
                                         selected()->*member = static_cast<T>(write.value);
                                 }};
    };
    registers.declare({
        kit::variable("queue_sel", VIRTIO_MMIO_QUEUE_SEL, live_->settings.selected)
            .described("The virtqueue that the other `queue` registers are about"),
        {.name = "queue_num_max",
         .offset = VIRTIO_MMIO_QUEUE_NUM_MAX,
         .width = 4,
         .read = [this, selected](unsigned) { return selected() != nullptr ? identity_.queue_size : 0; },
         .help = "The most entries that the virtqueue may have, or 0 if there is no such queue"},
        field("queue_num", VIRTIO_MMIO_QUEUE_NUM, &Queue::size).described("The entries that the virtqueue has"),
        field("queue_ready", VIRTIO_MMIO_QUEUE_READY, &Queue::is_ready)
            .described("1 lets the device use the virtqueue"),
        {.name = "queue_notify",
         .offset = VIRTIO_MMIO_QUEUE_NOTIFY,
         .width = 4,
         .write =
             [this](const kit::RegisterWrite& write) {
                 if (write.value < identity_.queues)
                     live_->settings.queues[write.value].is_notified = true;
                 attend();
             },
         .help = "Write the number of a virtqueue that has new requests"},
        field("queue_desc", VIRTIO_MMIO_QUEUE_DESC_LOW, &Queue::descriptors)
            .described("The address of the virtqueue's descriptors"),
        field("queue_driver", VIRTIO_MMIO_QUEUE_AVAIL_LOW, &Queue::available)
            .described("The address of the virtqueue's ring of requests"),
        field("queue_device", VIRTIO_MMIO_QUEUE_USED_LOW, &Queue::used)
            .described("The address of the virtqueue's ring of answers"),
    });
}

void Device::set_status(std::uint32_t status) {
    Settings& settings = live_->settings;
    settings.status = (status & 0xff) | (settings.status & VIRTIO_CONFIG_S_NEEDS_RESET);
    if (status != 0)
        return attend();
    settings = {std::vector<Queue>(identity_.queues)};
    ++live_->resets;
    set_causes(0);
    was_reset();
}

void Device::set_causes(std::uint32_t causes) {
    interrupt.set((live_->settings.causes = causes) != 0);
}

void Device::fail() {
    if (!is_current())
        return;
    live_->settings.status |= VIRTIO_CONFIG_S_NEEDS_RESET;
    set_causes(live_->settings.causes | VIRTIO_MMIO_INT_CONFIG);
}

void Device::answer(Request request, Message message) {
    message.resize(std::min(message.size(), request.room));
    live_->settings.answers.push_back({std::move(request), std::move(message)});
    attend();
}

void Device::attend() {
    if (!std::exchange(live_->is_working, true))
        spawn(work());
}

kit::Task Device::work() {
    kit::Cursor at = cursor();
    Settings& settings = live_->settings;
    co_await at.yield();
    while ((settings.status & VIRTIO_CONFIG_S_DRIVER_OK) && !(settings.status & VIRTIO_CONFIG_S_NEEDS_RESET)) {
        working_for_ = live_->resets;
        if (!settings.answers.empty()) {
            const kit::Task delivery = deliver(std::move(settings.answers.front()), at);
            settings.answers.pop_front();
            co_await delivery;
        } else if (const auto queue = std::ranges::find(settings.queues, true, &Queue::is_notified);
                   queue != settings.queues.end()) {
            queue->is_notified = false;
            co_await take_requests(queue - settings.queues.begin(), at);
        } else {
            break;
        }
    }
    live_->is_working = false;
}

kit::Task Device::take_requests(unsigned number, kit::Cursor& at) {
    const Queue queue = live_->settings.queues[number];
    if (!queue.is_ready)
        co_return;
    std::uint16_t end = 0;
    bool ok = co_await access(tlm::TLM_READ_COMMAND, queue.available + offsetof(vring_avail, idx), bytes_of(end), at);
    ok = ok && queue.size > 0 && queue.size <= identity_.queue_size &&
         static_cast<std::uint16_t>(end - queue.next_used) <= queue.size;
    for (std::uint16_t next = queue.next_available; ok && next != end;) {
        if (!live_->settings.answers.empty()) { // They go first, so that few are held at a time.
            live_->settings.queues[number].is_notified = true;
            break;
        }
        Request request{number};
        const std::uint64_t entry = queue.available + sizeof(vring_avail) + next++ % queue.size * sizeof request.head;
        ok = co_await access(tlm::TLM_READ_COMMAND, entry, bytes_of(request.head), at);
        if (ok)
            ok = co_await gather(queue, request, at);
        co_await at.sync();
        if ((ok = ok && is_current() && static_cast<std::uint16_t>(next - queue.next_used) <= queue.size)) {
            live_->settings.queues[number].next_available = next;
            received(std::move(request));
        }
    }
    if (!ok)
        fail();
}

kit::TaskOf<bool> Device::gather(Queue queue, Request& request, kit::Cursor& at) {
    vring_desc descriptor{.flags = VRING_DESC_F_NEXT, .next = request.head};
    for (unsigned taken = 0; descriptor.flags & VRING_DESC_F_NEXT; ++taken) {
        if (taken == queue.size || descriptor.next >= queue.size)
            co_return false;
        const std::uint64_t place = queue.descriptors + descriptor.next * sizeof descriptor;
        bool ok = co_await access(tlm::TLM_READ_COMMAND, place, bytes_of(descriptor), at);
        if (!ok || request.sent.size() + request.room + descriptor.len > longest_request.count)
            co_return false;
        if (descriptor.flags & VRING_DESC_F_WRITE) {
            request.buffers.push_back({descriptor.addr, descriptor.len});
            request.room += descriptor.len;
            continue;
        }
        request.sent.resize(request.sent.size() + descriptor.len);
        ok = co_await access(tlm::TLM_READ_COMMAND, descriptor.addr, ByteSpan(request.sent).last(descriptor.len), at);
        if (!ok)
            co_return false;
    }
    co_return true;
}

kit::Task Device::deliver(Answer answer, kit::Cursor& at) {
    const Queue queue = live_->settings.queues[answer.request.queue];
    if (!queue.is_ready)
        co_return;
    bool ok = queue.size > 0;
    ByteSpan rest = answer.message;
    for (const Buffer& buffer : answer.request.buffers) {
        const ByteSpan part = rest.first(std::min<std::size_t>(rest.size(), buffer.length));
        rest = rest.subspan(part.size());
        if (ok)
            ok = co_await access(tlm::TLM_WRITE_COMMAND, buffer.address, part, at);
    }
    vring_used_elem element{answer.request.head, static_cast<std::uint32_t>(answer.message.size())};
    std::uint16_t used = queue.next_used + 1, flags = 0;
    if (ok)
        ok = co_await access(tlm::TLM_WRITE_COMMAND,
                             queue.used + sizeof(vring_used) + queue.next_used % queue.size * sizeof element,
                             bytes_of(element), at);
    co_await at.sync();
    if (ok)
        ok = co_await access(tlm::TLM_WRITE_COMMAND, queue.used + offsetof(vring_used, idx), bytes_of(used), at);
    co_await at.sync();
    if (ok)
        ok = co_await access(tlm::TLM_READ_COMMAND, queue.available, bytes_of(flags), at);
    if (!ok)
        co_return fail();
    live_->settings.queues[answer.request.queue].next_used = used;
    if (!(flags & VRING_AVAIL_F_NO_INTERRUPT))
        set_causes(live_->settings.causes | VIRTIO_MMIO_INT_VRING);
}

kit::TaskOf<bool> Device::access(tlm::tlm_command command, std::uint64_t address, ByteSpan bytes, kit::Cursor& at) {
    while (is_current() && !bytes.empty()) {
        const ByteSpan part = bytes.first(std::min(bytes.size(), burst.count - address % burst.count));
        const kit::Transaction transaction(command, address, part);
        co_await dma.transport(*transaction, at);
        if (!transaction.ok())
            co_return false;
        address += part.size();
        bytes = bytes.subspan(part.size());
    }
    co_return is_current();
}

} // namespace coffer::virtio
