#include "platform/workload/workload.hpp"

namespace coffer::workload {

Target Target::of(const kit::Settings& parameters) {
    const auto count = [&](const char* name) {
        const auto found = parameters.find(name);
        return found == parameters.end() ? 1U : static_cast<unsigned>(kit::parse<std::uint64_t>(found->second));
    };
    const unsigned drives = count("ssd.count");
    const unsigned planes = count("ssd.nand.channels") * count("ssd.nand.dies") * count("ssd.nand.planes");
    const auto read_time = kit::parse<Time>(parameters.at("ssd.nand.read_time"));
    const auto page_size = parameters.find("ssd.nand.page_size");
    const unsigned pages_in_one = page_size == parameters.end() ? 1 : kit::parse<Bytes>(page_size->second).count / 4096;
    return {.drives = drives,
            .namespaces = count("ssd.namespaces"),
            .harts = count("host.harts"),
            .memory = kit::parse<Bytes>(parameters.at("host.ram.size")),
            .page_latency = read_time,
            .page_interval = read_time / (drives * planes * pages_in_one),
            .buffer = Bytes{drives * kit::parse<Bytes>(parameters.at("ssd.buffer.size")).count}};
}

Target Target::in_common_with(const Target& other) const {
    return {.drives = std::min(drives, other.drives),
            .namespaces = std::min(namespaces, other.namespaces),
            .harts = std::min(harts, other.harts),
            .memory = std::min(memory, other.memory),
            .page_latency = std::min(page_latency, other.page_latency),
            .page_interval = std::min(page_interval, other.page_interval),
            .buffer = std::max(buffer, other.buffer)};
}

} // namespace coffer::workload
