#include "models/virtio/console.hpp"

#include <linux/virtio_console.h>

namespace coffer::virtio {
namespace {

// Each pair of virtqueues has the one towards the guest first. The first pair is port 0's, and the second for control.
constexpr unsigned control_queue = 2, first_port_queue = 4;

Message control_message(unsigned port, std::uint16_t event, std::string_view text = {}) {
    const virtio_console_control head{.id = port + 1, .event = event, .value = 1};
    Message message;
    append(message, bytes_of(head));
    append(message, view_of(text));
    return message;
}

} // namespace

Console::Console(const sc_core::sc_module_name& name, kit::Context& context, std::vector<std::string> port_names)
    : Device(name, context,
             {.type = VIRTIO_ID_CONSOLE,
              .features = 1 << VIRTIO_CONSOLE_F_MULTIPORT,
              .queues = first_port_queue + 2 * static_cast<unsigned>(port_names.size()),
              .queue_size = 16}),
      port_names_(std::move(port_names)) {
    registers.declare({kit::constant("max_nr_ports", configuration + offsetof(virtio_console_config, max_nr_ports), 4,
                                     port_names_.size() + 1)
                           .described("The number of ports, with port 0, which is not used")});
}

void Console::input(unsigned port, ByteView data) {
    send(first_port_queue + 2 * port, {data.begin(), data.end()});
}

void Console::received(Request request) {
    if (request.queue % 2 == 0) {
        Stream& stream = streams_[request.queue];
        stream.buffers.push_back(std::move(request));
        return flow(stream);
    }
    if (request.queue == control_queue + 1)
        control(request.sent);
    else if (request.queue > first_port_queue)
        output((request.queue - first_port_queue) / 2, request.sent);
    answer(std::move(request));
}

void Console::control(const Message& message) {
    constexpr std::size_t most_waiting = 64; // A driver that asks again and again, and never listens, gets no more.
    const auto head = part_of<virtio_console_control>(message);
    if (head.value != 1 || streams_[control_queue].messages.size() > most_waiting)
        return;
    if (head.event == VIRTIO_CONSOLE_DEVICE_READY) {
        for (unsigned port = 0; port < port_names_.size(); ++port)
            send(control_queue, control_message(port, VIRTIO_CONSOLE_PORT_ADD));
    } else if (const unsigned port = head.id - 1;
               head.event == VIRTIO_CONSOLE_PORT_READY && port < port_names_.size()) {
        send(control_queue, control_message(port, VIRTIO_CONSOLE_PORT_OPEN));
        send(control_queue, control_message(port, VIRTIO_CONSOLE_PORT_NAME, port_names_[port]));
    }
}

void Console::send(unsigned queue, Message message) {
    streams_[queue].messages.push_back(std::move(message));
    flow(streams_[queue]);
}

void Console::flow(Stream& stream) {
    for (; !stream.messages.empty() && !stream.buffers.empty(); stream.buffers.pop_front()) {
        Message& next = stream.messages.front();
        const auto end = next.begin() + static_cast<std::ptrdiff_t>(std::min(next.size(), stream.buffers.front().room));
        answer(std::move(stream.buffers.front()), {next.begin(), end});
        next.erase(next.begin(), end);
        if (next.empty())
            stream.messages.pop_front();
    }
}

} // namespace coffer::virtio
