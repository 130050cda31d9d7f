// What loaders, debuggers and error messages do to a hart from outside, in no simulated time.
#include "models/cpu/hart.hpp"

namespace coffer::cpu {

/// A line at a time, so that a transfer gets as far as there is memory.
std::size_t
Hart::by_line(std::uint64_t address, std::size_t size, Privilege privilege,
              const std::function<bool(std::uint64_t physical, std::size_t at, std::size_t length)>& transfer) const {
    const auto read = [this](std::uint64_t entry, ByteSpan bytes) {
        return bus.debug(*kit::Transaction::read(entry, bytes));
    };
    std::size_t done = 0;
    while (done < size) {
        const std::size_t length = std::min(size - done, line_size - (address + done) % line_size);
        const auto physical = core_.physical(address + done, privilege, read);
        if (!physical || !transfer(*physical, done, length))
            break;
        done += length;
    }
    return done;
}

std::size_t Hart::peek(std::uint64_t address, ByteSpan into, Privilege privilege) const {
    return by_line(address, into.size(), privilege, [&](std::uint64_t physical, std::size_t at, std::size_t length) {
        return bus.debug(*kit::Transaction::read(physical, into.subspan(at, length)));
    });
}

std::size_t Hart::poke(std::uint64_t address, ByteView from, Privilege privilege,
                       const std::function<void(std::uint64_t first, std::uint64_t last)>& written) {
    return by_line(address, from.size(), privilege, [&](std::uint64_t physical, std::size_t at, std::size_t length) {
        written(physical, physical + length - 1);
        return bus.debug(*kit::Transaction::write(physical, from.subspan(at, length)));
    });
}

/// User programs are all linked at the same addresses, so they are told apart by what the page holds.
const ElfImage* Hart::program_at(std::uint64_t address, Privilege privilege) const {
    std::vector<const ElfImage*> found;
    for (const ElfImage* program : processor_.programs)
        if (program->segment_at(address) != nullptr)
            found.push_back(program);
    if (privilege == Privilege::user && found.size() > 1)
        std::erase_if(found, [&](const ElfImage* program) {
            const ElfImage::Segment& segment = *program->segment_at(address);
            const std::uint64_t first = std::max(segment.linked_at, page_of(address) * page_size);
            const ByteView rest = ByteView(segment.bytes).subspan(first - segment.linked_at);
            std::vector<std::uint8_t> held(std::min(rest.size(), page_size - first % page_size));
            return peek(first, held, privilege) < held.size() || !std::ranges::equal(held, rest.first(held.size()));
        });
    return found.empty() ? nullptr : found.front();
}

std::string Hart::place() const {
    const Snapshot now = core_.snapshot();
    const ElfImage* const program = program_at(now.pc, now.privilege);
    const std::string symbol = program != nullptr ? program->locate(now.pc) : "";
    return symbol.empty() ? fmt::format("{:#x}", now.pc) : fmt::format("{:#x} ({})", now.pc, symbol);
}

std::string Hart::location() const {
    return fmt::format("{} {} at {}", name(), asleep_ ? "asleep" : "running", place());
}

void require_within(const ElfImage& program, const std::vector<MemoryRange>& memories) {
    for (const ElfImage::Segment& segment : program.segments()) {
        const auto holds = [&](const MemoryRange& memory) {
            const std::uint64_t offset = segment.address - memory.base;
            return offset < memory.size && segment.memory_size <= memory.size - offset;
        };
        if (std::ranges::none_of(memories, holds))
            throw kit::InputError("{}: a segment of {} bytes at {:#x} lies outside memory; link the program for the "
                                  "memory map that `coffer describe` shows",
                                  program.path().string(), segment.memory_size, segment.address);
    }
}

void load_program(const ElfImage& program, kit::InitiatorPort& port, const std::vector<MemoryRange>& memories) {
    require_within(program, memories);
    for (const ElfImage::Segment& segment : program.segments())
        if (!segment.bytes.empty())
            port.debug(*kit::Transaction::write(segment.address, segment.bytes));
}

} // namespace coffer::cpu
