#include "models/kit/registers.hpp"

#include <bit>
#include <cstring>

namespace coffer::kit {
namespace {

void put_number(std::uint64_t number, ByteSpan into) {
    if (into.size() == sizeof(std::uint64_t))
        std::memcpy(into.data(), &number, sizeof(std::uint64_t));
    else if (into.size() == sizeof(std::uint32_t))
        std::memcpy(into.data(), &number, sizeof(std::uint32_t));
    else
        copy_bytes(bytes_of(number).first(into.size()), into.data());
}

} // namespace

Register Register::described(std::string_view meaning, std::initializer_list<Field> parts) && {
    help = meaning;
    fields = parts;
    return std::move(*this);
}

RegisterFile::RegisterFile(const Device& owner, std::string_view name) : probe_(std::make_unique<Probe>(owner, name)) {
    owner.context().register_files.push_back(this);
}

void RegisterFile::declare(std::initializer_list<Register> registers) {
    for (const Register& declared : registers) {
        Register& added = registers_.emplace_back(declared);
        if (added.stride == 0)
            added.stride = added.width;
        extents_.push_back({added.offset, std::uint64_t{added.count} * added.stride, added.stride, added.width});
    }
}

Task RegisterFile::serve(Payload& payload, Cursor& at) const {
    access(payload, at.now(), at.flow(), false);
    payload.set_response_status(tlm::TLM_OK_RESPONSE);
    return {};
}

bool RegisterFile::debug(Payload& payload) const {
    access(payload, now(), 0, true);
    return true;
}

void RegisterFile::show(const Register& accessed, bool is_write, const RegisterWrite& access) const {
    std::string what = fmt::format("{} {}", is_write ? "write" : "read", accessed.name);
    if (accessed.count > 1)
        what += fmt::format("[{}]", access.index);
    if (accessed.secret || accessed.help.empty())
        probe_->mark(access.time, access.flow, what);
    else
        probe_->mark(access.time, access.flow, what, hex("value", access.value));
}

void RegisterFile::access(Payload& payload, Time time, Flow flow, bool debugging) const {
    const bool traced = probe_ && *probe_ && !debugging;
    const Register* shown = nullptr; // Of an array, only the first element that the access covers
    std::uint64_t address = payload.get_address();
    for (ByteSpan rest = data_of(payload); !rest.empty();) {
        const auto extent = std::ranges::find_if(extents_, [address](const Extent& candidate) {
            const std::uint64_t from_first = address - candidate.offset;
            return from_first < candidate.size && (from_first & (candidate.stride - 1)) < candidate.width;
        });
        std::size_t length = 1;
        if (extent != extents_.end()) {
            const Register* const found = &registers_[extent - extents_.begin()];
            const auto index = static_cast<unsigned>((address - found->offset) >> std::countr_zero(found->stride));
            const std::size_t within = (address - found->offset) & (found->stride - 1);
            length = std::min(rest.size(), found->width - within);
            const bool may_read = found->read && !(found->pops && (debugging || payload.is_write()));
            std::uint64_t value = may_read && (payload.is_read() || length < found->width) ? found->read(index) : 0;
            if (payload.is_read()) {
                put_number(value >> 8 * within, rest.first(length));
            } else {
                const std::uint64_t written = bits(8 * (within + length) - 1, 8 * within);
                value = (value & ~written) | number_in(rest.first(length)) << 8 * within;
            }
            if (traced && std::exchange(shown, found) != found)
                show(*found, payload.is_write(), {index, value, time, flow});
            if (payload.is_write() && found->write)
                found->write({index, value, time, flow});
        } else if (payload.is_read()) {
            rest[0] = 0;
        }
        address += length;
        rest = rest.subspan(length);
    }
}

} // namespace coffer::kit
