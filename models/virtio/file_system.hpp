#pragma once

#include "models/virtio/device.hpp"

namespace coffer::virtio {

/// A file system device (5.11). It carries FUSE's messages to a server, and understands none of them.
class FileSystem : public Device {
public:
    /// `tag` is what the guest mounts.
    FileSystem(const sc_core::sc_module_name& name, kit::Context& context, std::string_view tag);

    /// Returns the answer to a request, which has so much room for it.
    std::function<Message(ByteView request, std::size_t room)> server;

private:
    void received(Request request) override;
};

} // namespace coffer::virtio
