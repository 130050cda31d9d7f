#include "models/dram/external_dram.hpp"

#include "models/kit/medium.hpp"
#include "models/kit/parallel.hpp"

namespace coffer::memory {

ExternalDram::ExternalDram(const sc_core::sc_module_name& name, kit::Context& context, const adapters::Target& target,
                           Bytes size)
    : Device(name, context),
      cells("cells", context, target, size, {page_of(size.count + page_size - 1), page_size}, kit::Trust::transient) {}

kit::Task ExternalDram::serve(kit::Payload& payload, kit::Cursor& at) {
    if (!kit::accept_within(payload, cells.size()))
        co_return;
    if (payload.is_write())
        cells.write(payload.get_address(), kit::data_of(payload));
    const auto each = [&](std::size_t index, kit::Cursor& beside) { return serve_line(payload, index, beside); };
    co_await kit::together(payload.get_data_length() / line_size, at, each);
}

kit::Task ExternalDram::serve_line(const kit::Payload& payload, std::size_t index, kit::Cursor& at) {
    const ByteSpan bytes = kit::data_of(payload).subspan(index * line_size, line_size);
    PlacedBlock line{payload.get_address() + index * line_size};
    if (payload.is_write()) {
        copy_bytes(bytes, bytes_of(line.block).data());
        co_await cells.store(line, at);
    } else {
        co_await cells.load(line, at);
        copy_bytes(bytes_of(line.block), bytes.data());
    }
}

bool ExternalDram::debug(kit::Payload& payload) {
    return kit::transfer(payload, cells);
}

} // namespace coffer::memory
