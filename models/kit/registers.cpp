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

void RegisterFile::show(const Register& accessed, bool is_write, const RegisterWrite& access) const {
    std::string what = fmt::format("{} {}", is_write ? "write" : "read", accessed.name);
    if (accessed.count > 1)
        what += fmt::format("[{}]", access.index);
    if (accessed.secret || accessed.help.empty())
        probe_->mark(access.time, access.flow, what);
    else
        probe_->mark(access.time, access.flow, what, hex("value", access.value));
}

[[gnu::always_inline]] inline const Register* RegisterFile::find(std::uint64_t address) const {
    for (const Extent& extent : extents_)
        if (const std::uint64_t from_first = address - extent.offset;
            from_first < extent.size && (from_first & (extent.stride - 1)) < extent.width)
            return &registers_[&extent - extents_.data()];
    return nullptr;
}

[[gnu::always_inline]] inline void RegisterFile::access(Payload& payload, Time time, Flow flow, bool debugging) const {
    const Register* shown = nullptr; // Of an array, only the first element that the access covers
    std::uint64_t address = payload.get_address();
    for (ByteSpan rest = data_of(payload); !rest.empty();) {
        std::size_t length = 1;
        if (const Register* const found = find(address)) {
            const auto index = static_cast<unsigned>((address - found->offset) >> std::countr_zero(found->stride));
            const std::size_t within = (address - found->offset) & (found->stride - 1);
            length = std::min(rest.size(), found->width - within);
            RegisterWrite access{index, 0, time, flow};
            if (payload.is_read()) {
                if (found->read && !(found->pops && debugging))
                    access.value = found->read(index);
                put_number(access.value >> 8 * within, rest.first(length));
            } else {
                access.value = number_in(rest.first(length)) << 8 * within;
                if (length < found->width && found->read && !found->pops)
                    access.value |= found->read(index) & ~bits(8 * (within + length) - 1, 8 * within);
            }
            if (!debugging && probe_ && *probe_ && std::exchange(shown, found) != found) [[unlikely]]
                show(*found, payload.is_write(), access);
            if (payload.is_write() && found->write)
                found->write(access);
        } else if (payload.is_read()) {
            rest[0] = 0;
        }
        address += length;
        rest = rest.subspan(length);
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

} // namespace coffer::kit
