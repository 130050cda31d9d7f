#include "models/virtio/file_system.hpp"

#include <linux/virtio_fs.h>

namespace coffer::virtio {

FileSystem::FileSystem(const sc_core::sc_module_name& name, kit::Context& context, std::string_view tag)
    : Device(name, context, {.type = VIRTIO_ID_FS, .features = 0, .queues = 2, .queue_size = 256}) {
    registers.declare({
        kit::constant("tag", configuration + offsetof(virtio_fs_config, tag), 8, part_of<std::uint64_t>(view_of(tag)))
            .described("The name by which the guest mounts the file system"),
        kit::constant("num_request_queues", configuration + offsetof(virtio_fs_config, num_request_queues), 4, 1)
            .described("The virtqueues for requests, beside the one for urgent ones"),
    });
}

void FileSystem::received(Request request) {
    Message message = server ? server(request.sent, request.room) : Message{};
    answer(std::move(request), std::move(message));
}

} // namespace coffer::virtio
