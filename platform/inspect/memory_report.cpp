#include "platform/inspect/memory_report.hpp"

#include "platform/inspect/text.hpp"

namespace coffer::inspect {

std::string unfinished_writes(const nvdimm::Module& module) {
    const std::uint64_t count = module.engine ? module.engine->unfinished_writes() : 0;
    return count == 0 ? "" : fmt::format("{} saved from its queue, to finish at power-on", counted(count, "write"));
}

std::string summarise_memory(const nvdimm::PersistentMemory& pmem) {
    Rows rows{{"Module", "Data", "MACs", "Counters", "Tree", "Queue dump", ""}};
    const memory::Layout layout = pmem.layout.alone();
    for (const nvdimm::Module& module : pmem.modules) {
        std::array<std::uint64_t, static_cast<std::size_t>(memory::Content::dump) + 1> blocks{};
        module.storage.cells.for_each([&](std::uint64_t chunk, ByteView bytes) {
            for (std::uint64_t at = chunk * bytes.size(); at < (chunk + 1) * bytes.size(); at += memory::line_size)
                blocks.at(static_cast<std::size_t>(layout.content_at(at))) +=
                    !crypto::is_blank(module.storage.peek(at));
        });
        auto& row = rows.emplace_back(1, std::to_string(rows.size() - 1));
        for (const std::uint64_t count : blocks)
            row.push_back(std::to_string(count));
        row.push_back(unfinished_writes(module));
    }
    return fmt::format("Persistent memory: {} of {}, protection {}{}\nBlocks of 64 bytes that are not blank:\n{}",
                       counted(pmem.modules.size(), "module"), kit::to_text(*pmem.capacity),
                       memory::Protection::names.at(static_cast<std::size_t>(*pmem.protection.scheme)),
                       pmem.protection.files ? " with FsEncr" : "", table(rows));
}

} // namespace coffer::inspect
