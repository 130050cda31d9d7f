#pragma once

#include "models/virtio/device.hpp"

namespace coffer::virtio {

/// A console device (5.3) with several named ports, each a stream of bytes in both directions. They are numbered from
/// zero here and from one in the guest, for which port 0 would be a terminal.
class Console : public Device {
public:
    Console(const sc_core::sc_module_name& name, kit::Context& context, std::vector<std::string> port_names);

    /// Told of what the guest writes.
    std::function<void(unsigned port, ByteView data)> output = [](unsigned, ByteView) {};
    /// It waits until the guest has room for it.
    void input(unsigned port, ByteView data);

private:
    /// What is on its way to the guest by one virtqueue.
    struct Stream {
        std::deque<Message> messages;
        std::deque<Request> buffers;
    };

    void received(Request request) override;
    void was_reset() override { streams_.clear(); }
    void control(const Message& message);
    void send(unsigned queue, Message message);
    void flow(Stream& stream);

    std::vector<std::string> port_names_;
    std::map<unsigned, Stream> streams_;
};

} // namespace coffer::virtio
