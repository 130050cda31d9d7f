#pragma once

#include "models/virtio/device.hpp"

namespace coffer::virtio {

/// A block device (5.2) over bytes that someone else keeps.
class Block : public Device {
public:
    Block(const sc_core::sc_module_name& name, kit::Context& context);

    ByteSpan contents;

private:
    void received(Request request) override;
};

} // namespace coffer::virtio
