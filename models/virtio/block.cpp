#include "models/virtio/block.hpp"

#include <linux/virtio_blk.h>

namespace coffer::virtio {
namespace {

constexpr std::uint16_t block_queue_size = 256;
constexpr std::size_t sector_size = 512;

} // namespace

Block::Block(const sc_core::sc_module_name& name, kit::Context& context)
    : Device(name, context, {VIRTIO_ID_BLOCK, 1 << VIRTIO_BLK_F_SEG_MAX, 1, block_queue_size}) {
    registers.declare({
        {.name = "capacity",
         .offset = configuration + offsetof(virtio_blk_config, capacity),
         .width = 8,
         .read = [this](unsigned) { return contents.size() / sector_size; },
         .help = "The size of the disk, in sectors of 512 bytes"},
        kit::constant("seg_max", configuration + offsetof(virtio_blk_config, seg_max), 4, block_queue_size / 2 - 2)
            .described("The most buffers of data in a request"),
    });
}

/// The status is the last byte of the answer, after any data.
void Block::received(Request request) {
    const auto header = part_of<virtio_blk_outhdr>(request.sent);
    const ByteView written = ByteView(request.sent).subspan(std::min(sizeof header, request.sent.size()));
    Message message(std::max<std::size_t>(request.room, 1));
    const std::size_t length = header.type == VIRTIO_BLK_T_IN ? message.size() - 1 : written.size();
    if (header.type != VIRTIO_BLK_T_IN && header.type != VIRTIO_BLK_T_OUT)
        message.back() = VIRTIO_BLK_S_UNSUPP;
    else if (header.sector > contents.size() / sector_size || length > contents.size() - header.sector * sector_size)
        message.back() = VIRTIO_BLK_S_IOERR;
    else if (header.type == VIRTIO_BLK_T_IN)
        copy_bytes(contents.subspan(header.sector * sector_size, length), message.data());
    else
        copy_bytes(written, contents.data() + header.sector * sector_size);
    answer(std::move(request), std::move(message));
}

} // namespace coffer::virtio
